#include "harness/phases/json_input.h"

#include "harness/phases/phases.h"
#include "harness/support/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace irfarm::phases {
namespace {

/// No report comes near this, and each level costs far more memory than its one byte of text.
constexpr int maxDepth = 100;
/// The parser quotes the token that it failed on, however long.
constexpr std::size_t maxMessageBytes = 240;

std::size_t nonFiniteLength(std::string_view text) {
  const std::size_t sign = text.starts_with('-') ? 1 : 0;
  for (const std::string_view word : {"NaN", "nan", "Infinity", "inf"})
    if (text.substr(sign).starts_with(word))
      return sign + word.size();
  return 0;
}

/// The length of the quoted string that starts `text`, or all of it when the string never ends.
std::size_t stringLength(std::string_view text) {
  for (std::size_t at = 1; at < text.size(); at += text[at] == '\\' ? 2 : 1)
    if (text[at] == '"')
      return at + 1;
  return text.size();
}

std::string strictJson(std::string_view text, JsonDocument::Trailing trailing) {
  std::string strict;
  strict.reserve(text.size());
  for (int depth = 0; !text.empty();) {
    if (const std::size_t length = nonFiniteLength(text)) {
      strict += "null";
      text.remove_prefix(length);
      continue;
    }
    const char first = text.front();
    const std::size_t length = first == '"' ? stringLength(text) : 1;
    strict += text.substr(0, length);
    text.remove_prefix(length);
    const bool closes = depth > 0 && (first == '}' || first == ']');
    depth += first == '{' || first == '[' ? 1 : closes ? -1 : 0;
    if (depth > maxDepth)
      throw ReadError(fmt::format("the JSON is nested more than {} levels deep", maxDepth));
    if (closes && depth == 0 && trailing == JsonDocument::Trailing::Ignore)
      break;
  }
  return validUtf8(strict);
}

} // namespace

JsonDocument::JsonDocument(std::string_view text, Trailing trailing) {
  if (trim(text).empty())
    throw ReadError("expected JSON, but it is empty");
  try {
    tree = std::make_unique<nlohmann::json>(nlohmann::json::parse(strictJson(text, trailing)));
  } catch (const nlohmann::json::exception& error) {
    std::string_view message = error.what();
    message.remove_prefix(message.find(' ') + 1); // The library's error code.
    throw ReadError("expected JSON: " + printable(message.substr(0, maxMessageBytes)));
  }
}

JsonDocument::~JsonDocument() = default;

JsonValue JsonValue::operator[](std::string_view key) const {
  static const nlohmann::json absent;
  if (!value->is_object())
    reject("an object");
  const auto member = value->find(key);
  return {member == value->end() ? absent : *member,
          fmt::format("{}{}{}", path, path.empty() ? "" : ".", key)};
}

std::vector<std::string> JsonValue::keys() const {
  if (!value->is_object())
    reject("an object");
  std::vector<std::string> names;
  for (const auto& member : value->items())
    names.push_back(member.key());
  return names;
}

std::vector<JsonValue> JsonValue::items() const {
  if (!isArray() && !isNull())
    reject("an array");
  std::vector<JsonValue> elements;
  for (const nlohmann::json& element : *value)
    elements.emplace_back(element, fmt::format("{}[{}]", path, elements.size()));
  return elements;
}

bool JsonValue::isNull() const { return value->is_null(); }
bool JsonValue::isObject() const { return value->is_object(); }
bool JsonValue::isArray() const { return value->is_array(); }
bool JsonValue::isNumber() const { return value->is_number(); }

std::optional<double> JsonValue::number() const {
  if (isNull())
    return std::nullopt;
  if (!isNumber())
    reject("a number");
  return value->get<double>();
}

std::optional<std::string> JsonValue::text() const {
  if (isNull())
    return std::nullopt;
  if (!value->is_string())
    reject("a string");
  return value->get<std::string>();
}

std::optional<bool> JsonValue::flag() const {
  if (isNull())
    return std::nullopt;
  if (!value->is_boolean())
    reject("true or false");
  return value->get<bool>();
}

std::string JsonValue::name() const {
  std::string found = text().value_or("");
  if (found.empty())
    reject("a name");
  return found;
}

std::optional<double> JsonValue::duration() const {
  const std::optional<double> found = number();
  if (found && *found < 0)
    reject("a time of 0 or more");
  return found;
}

void JsonValue::reject(std::string_view expected) const {
  const std::string found = isNull()                 ? "nothing"
                            : value->is_structured() ? fmt::format("an {}", value->type_name())
                                                     : value->dump().substr(0, maxMessageBytes);
  throw ReadError(printable(fmt::format("{}: expected {}, found {}",
                                        path.empty() ? "top level" : path, expected, found)));
}

} // namespace irfarm::phases
