#pragma once

#include <stdexcept>

namespace irfarm {

/// The job ended before what was asked of it was done.
class Stopped : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// One execution or wait was given up, through no fault of a subject.
class Interrupted : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// Throws Interrupted if `cancelFd` is readable, or becomes so within `milliseconds`.
void throwIfCancelled(int cancelFd, int milliseconds = 0);

} // namespace irfarm
