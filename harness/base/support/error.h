#pragma once

// This folder is plumbing that knows nothing of benchmarks: files, text, processes and locks.
// Failures are exceptions. An InputError is the user's to mend, and ends irfarm with status 2.

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

namespace irfarm {

enum ExitStatus { Fine = 0, Regression = 1, BadInput = 2, Incomplete = 3 };

/// Bad usage or input: the user can mend it. The message names the cause.
class InputError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// Whether the machine ran out of descriptors, memory or processes, which no subject is blamed for.
inline bool isShortage(std::error_code error) {
  return error == std::errc::too_many_files_open ||
         error == std::errc::too_many_files_open_in_system ||
         error == std::errc::not_enough_memory ||
         error == std::errc::resource_unavailable_try_again;
}

/// Throws std::system_error for the current errno, as "`what`: No space left on device".
[[noreturn]] inline void throwErrno(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

} // namespace irfarm
