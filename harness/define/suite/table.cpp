#include "harness/define/suite/table.h"

#include "harness/base/support/quantities.h"
#include "harness/base/support/text.h"
#include "harness/define/suite/limits.h"
#include "harness/define/suite/variables.h"

#include <algorithm>
#include <cmath>
#include <fmt/ranges.h>

namespace irfarm::suite {
namespace {

/// Far above any real count of samples, shards or cores, and safe to multiply.
constexpr std::uint32_t maxCount = 1'000'000'000;

Command toArguments(const Node& value) {
  if (value.kind == Node::Kind::Text) {
    const bool needsShell = value.text.find_first_of("|&;<>$`*\n") != std::string::npos;
    const Command words = needsShell ? Command{"sh", "-c", value.text} : shellWords(value.text);
    throw InputError(fmt::format(
        "expected a list of arguments, as no shell splits this string; write {}", words));
  }
  if (value.kind != Node::Kind::List)
    throw InputError(R"(expected a list of arguments, such as ["-O2", "-g"])");
  Command words;
  for (const Node& item : value.children)
    words.push_back(toText(item));
  return words;
}

} // namespace

std::string toText(const Node& value) {
  if (!value.isScalar())
    throw InputError(fmt::format("expected text or a number, found a {}",
                                 value.kind == Node::Kind::List ? "list" : "table"));
  if (value.kind == Node::Kind::Date)
    throw InputError("TOML reads this as a date or a time of day; put it in quotes");
  if (value.text.find('\0') != std::string::npos)
    throw InputError("the text holds a NUL character");
  return value.text;
}

std::string toLine(const Node& value) {
  const std::string line(trim(toText(value)));
  if (printable(line) != line || line.find('\t') != std::string::npos)
    throw InputError(fmt::format("'{}' holds a control character", printable(line)));
  return line;
}

bool toBoolean(const Node& value) {
  if (value.kind != Node::Kind::Boolean)
    throw InputError("expected true or false, without quotes");
  return value.text == "true";
}

std::uint64_t toWhole(const Node& value, std::uint64_t least, std::uint64_t most) {
  const std::string text = toText(value);
  std::optional<std::uint64_t> whole = parseNumber<std::uint64_t>(trim(text));
  // 1e6 and 8.0 are whole, but 1.000 may be a thousand.
  const std::size_t point = text.find('.');
  const bool mayBeGrouped = point != std::string::npos && text.size() - point == 4 &&
                            text.find_first_of("eE") == std::string::npos;
  if (const std::optional<double> real = parseNumber<double>(text);
      !whole && !mayBeGrouped && real && *real >= 0 && *real <= 0x1p53 &&
      *real == std::floor(*real))
    whole = static_cast<std::uint64_t>(*real);
  if (!whole || *whole < least)
    throw InputError(fmt::format("expected a whole number of {} or more, found '{}'", least, text));
  if (*whole > most)
    throw InputError(fmt::format("{} is above the limit of {}", text, most));
  return *whole;
}

std::span<const Node> oneOrMany(const Node& value) {
  return value.kind == Node::Kind::List ? std::span(value.children) : std::span(&value, 1);
}

const Node* Table::find(std::string_view key) const {
  const auto found = std::ranges::find(entries(), key, &Node::key);
  return found == entries().end() ? nullptr : &*found;
}

void Table::allowOnly(const Names& keys) const {
  for (const Node& entry : entries()) {
    if (std::ranges::find(keys, entry.key) != keys.end())
      continue;
    const std::string hint = suggest(entry.key, keys);
    complain(entry, "unknown key" + hint);
    for (const std::string& key : keys)
      if (hint.find("'" + key + "'") != std::string::npos)
        misspelt.push_back(key);
  }
}

void Table::complain(std::string_view key, std::string_view message) const {
  const Node* value = find(key);
  problems->add(value ? value->line : node->line, key, message);
}

void Table::complain(const Node& value, std::string_view message) const {
  problems->add(value.line, value.key, message);
}

void Table::require(std::string_view key, std::string_view message) const {
  if (!has(key) && !isMisspelt(key))
    complain(key, message);
}

bool Table::isMisspelt(std::string_view key) const {
  return std::ranges::find(misspelt, key) != misspelt.end();
}

std::optional<std::string> Table::name(std::string_view key) const {
  return read(key, [](const Node& value) {
    std::string name = toLine(value);
    if (name.empty())
      throw InputError("must not be empty");
    if (name.size() > limits::nameBytes)
      throw InputError(fmt::format("is longer than {} bytes", limits::nameBytes));
    return name;
  });
}

std::optional<std::uint32_t> Table::count(std::string_view key, std::uint32_t least) const {
  return read(key, [&](const Node& value) {
    return static_cast<std::uint32_t>(toWhole(value, least, maxCount));
  });
}

std::optional<double> Table::timeout(std::string_view key) const {
  return read(key, [](const Node& value) {
    const double seconds = parseDuration(toText(value));
    if (seconds <= 0)
      throw InputError("must be longer than 0 s");
    return seconds;
  });
}

std::optional<std::size_t> Table::choice(std::string_view key, const Names& names) const {
  return read(key, [&](const Node& value) {
    const std::string text = toText(value);
    const auto found = std::ranges::find(names, trim(text));
    if (found == names.end())
      throw InputError(fmt::format("unknown value '{}'{}", text, suggest(text, names)));
    return static_cast<std::size_t>(found - names.begin());
  });
}

Command Table::arguments(std::string_view key) const {
  return read(key, toArguments).value_or(Command());
}

Command Table::command(std::string_view key) const {
  const std::optional<Command> words = read(key, toArguments);
  if (words && (words->empty() || trim(words->front()).empty()))
    complain(key, "the list must start with a program");
  return words.value_or(Command());
}

void Table::checkVariables(std::string_view key, const Variables& variables) const {
  if (const Node* list = find(key))
    for (const Node& word : list->children)
      attempt(word, [&] { expand({word.text}, variables); });
}

std::optional<Table> Table::table(std::string_view key) const {
  return read(key, [&](const Node& value) {
    if (value.kind != Node::Kind::Table)
      throw InputError(fmt::format("expected one table, such as {} = {{ key = \"value\" }}", key));
    return nested(value);
  });
}

std::vector<Table> Table::tables(std::string_view key) const {
  std::vector<Table> found;
  if (const Node* list = find(key))
    for (const Node& item : oneOrMany(*list)) {
      if (list->kind == Node::Kind::List && item.kind == Node::Kind::Table)
        found.push_back(nested(item));
      else
        complain(item, fmt::format("start each entry with the line [[{}]]", key));
    }
  return found;
}

} // namespace irfarm::suite
