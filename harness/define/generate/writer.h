#pragma once

#include <fmt/compile.h>
#include <fmt/format.h>
#include <functional>

namespace irfarm::generate {

/// Formats text into a bounded buffer in front of a descriptor, which it does not own.
class Writer {
public:
  explicit Writer(int fd, std::function<void()> beforeWrite = {})
      : fd(fd), beforeWrite(std::move(beforeWrite)) {}

  /// Never draw twice from a Random among the arguments: compilers differ in their order.
  template <typename... Args>
  void print(fmt::format_string<const Args&...> format, const Args&... args) {
    fmt::format_to(fmt::appender(buffer), format, args...);
    flushIfFull();
  }

  /// As `print`, for a format in FMT_COMPILE: faster on short lines, and slower to build.
  template <typename Format, typename... Args>
  void printCompiled(const Format& format, const Args&... args) {
    fmt::format_to(fmt::appender(buffer), format, args...);
    flushIfFull();
  }

  /// Call it last: the destructor drops what is buffered. Throws std::system_error.
  void flush();

private:
  void flushIfFull();

  int fd;
  std::function<void()> beforeWrite;
  fmt::memory_buffer buffer;
};

} // namespace irfarm::generate
