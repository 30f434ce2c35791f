#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

namespace irfarm {

/// Bad usage or input: the user can mend it. The message names the cause; the exit status is 2.
class InputError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// Throws std::system_error for the current errno, as "`what`: No space left on device".
[[noreturn]] inline void throwErrno(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

} // namespace irfarm
