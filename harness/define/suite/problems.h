#pragma once

#include "harness/base/support/error.h"

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace irfarm::suite {

/// What is wrong with one file, gathered so that the user can mend it all in one go.
class Problems {
public:
  /// What `raise` throws.
  class Raised : public InputError {
  public:
    using InputError::InputError;
  };

  explicit Problems(std::string file) : file(std::move(file)) {}

  /// `line` counts from 1. `key` may be empty. Raises once there are too many to go on.
  void add(std::uint32_t line, std::string_view key, std::string_view message);
  bool empty() const { return found.empty(); }

  /// Throws InputError with one "file:line: key: message" a line, in the file's order.
  [[noreturn]] void raise() const;

private:
  std::string file;
  std::set<std::pair<std::uint32_t, std::string>> found;
  std::size_t added = 0; ///< With repeats.
};

} // namespace irfarm::suite
