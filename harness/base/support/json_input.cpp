#include "harness/base/support/json_input.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

namespace irfarm {
namespace {

/// No report comes near this, and each level costs far more memory than its one byte of text.
constexpr std::size_t maxDepth = 100;
constexpr std::size_t maxQuotedBytes = 240;

/// Builds a tree from RapidJSON's events. That parser takes NaN, and the tree's own does not.
// NOLINTBEGIN(readability-identifier-naming): RapidJSON names these.
struct TreeBuilder : rapidjson::BaseReaderHandler<> {
  using Json = nlohmann::json;

  Json& add(Json value) {
    return open.empty()              ? root = std::move(value)
           : open.back()->is_array() ? open.back()->emplace_back(std::move(value))
                                     : (*open.back())[key] = std::move(value);
  }
  bool leaf(Json value) { return add(std::move(value)), true; }
  bool enter(Json container) {
    return open.push_back(&add(std::move(container))), open.size() <= maxDepth;
  }

  bool Null() { return leaf(nullptr); }
  bool Bool(bool value) { return leaf(value); }
  /// RapidJSON 1.1.0 misreads some numbers, such as 0e99, so it hands over their text.
  bool RawNumber(const char* text, std::size_t size, bool) {
    if (std::int64_t whole = 0; std::from_chars(text, text + size, whole) ==
                                std::from_chars_result{text + size, std::errc()})
      return leaf(whole);
    const double value = std::strtod(std::string(text, size).c_str(), nullptr);
    return leaf(std::isfinite(value) ? Json(value) : Json());
  }
  bool String(const char* text, std::size_t size, bool) { return leaf(validUtf8({text, size})); }
  bool Key(const char* text, std::size_t size, bool) { return key = validUtf8({text, size}), true; }
  bool StartObject() { return enter(Json::object()); }
  bool StartArray() { return enter(Json::array()); }
  bool EndObject(std::size_t) { return open.pop_back(), true; }
  bool EndArray(std::size_t) { return open.pop_back(), true; }

  Json& root;
  std::vector<Json*> open;
  std::string key;
};
// NOLINTEND(readability-identifier-naming)

} // namespace

JsonDocument::JsonDocument(std::string_view text, Trailing trailing)
    : tree(std::make_unique<nlohmann::json>()) {
  using namespace rapidjson;
  MemoryStream stream(text.data(), text.size());
  TreeBuilder builder{.root = *tree};
  const ParseResult result =
      Reader().Parse<kParseNanAndInfFlag | kParseStopWhenDoneFlag | kParseNumbersAsStringsFlag>(
          stream, builder);
  if (result.Code() == kParseErrorTermination)
    throw InputError(fmt::format("the JSON is nested more than {} levels deep", maxDepth));
  if (result.IsError() ||
      (trailing == Trailing::Refuse && !trim(text.substr(stream.Tell())).empty()))
    throw InputError(fmt::format(
        "expected JSON: line {}: {}",
        1 + std::ranges::count(
                text.substr(0, result.Offset() + (result.IsError() ? 0 : stream.Tell())), '\n'),
        GetParseError_En(result.IsError() ? result.Code() : kParseErrorDocumentRootNotSingular)));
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
                                                     : value->dump().substr(0, maxQuotedBytes);
  throw InputError(printable(fmt::format("{}: expected {}, found {}",
                                         path.empty() ? "top level" : path, expected, found)));
}

} // namespace irfarm
