#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace irfarm {

/// A place in a JsonDocument, which must outlive it. An absent member reads as null, and a value of
/// the wrong type throws InputError with its path, as in "phases[2].cpu_s".
class JsonValue {
public:
  JsonValue(const nlohmann::json& value, std::string path) : value(&value), path(std::move(path)) {}

  JsonValue operator[](std::string_view key) const;
  std::vector<std::string> keys() const;
  /// The elements of an array; null has none.
  std::vector<JsonValue> items() const;

  bool isNull() const;
  bool isArray() const;
  bool isObject() const;
  bool isNumber() const;

  // Each gives nothing for null.
  std::optional<double> number() const;
  std::optional<std::string> text() const;
  std::optional<bool> flag() const;

  /// Text that is present and not empty.
  std::string name() const;
  /// A number that is not negative, or nothing for null.
  std::optional<double> duration() const;

  [[noreturn]] void reject(std::string_view expected) const;

private:
  const nlohmann::json* value;
  std::string path;
};

/// JSON as C++ programs print it: a bare NaN or Infinity reads as null, and a byte that is not
/// UTF-8 as U+FFFD.
class JsonDocument {
public:
  enum class Trailing { Refuse, Ignore };

  /// Throws InputError.
  explicit JsonDocument(std::string_view text, Trailing trailing = Trailing::Refuse);
  ~JsonDocument();

  JsonValue root() const { return {*tree, ""}; }

private:
  std::unique_ptr<nlohmann::json> tree;
};

} // namespace irfarm
