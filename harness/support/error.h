#pragma once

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

/// Throws std::system_error for the current errno, as "`what`: No space left on device".
[[noreturn]] inline void throwErrno(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

} // namespace irfarm
