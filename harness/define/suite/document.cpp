#include "harness/define/suite/document.h"

#include "harness/base/support/secrets.h"
#include "harness/base/support/text.h"
#include "harness/define/suite/limits.h"

#include <fmt/format.h>
#include <map>

// For installs where toml++ is header-only: a typo such as "[=" breaks one of its assertions, which
// NDEBUG turns into assumptions. With neither, it goes on to report the syntax error.
#undef NDEBUG
#define TOML_ASSERT(expr) static_assert(true)
#include <algorithm>
#include <sstream>
#include <toml++/toml.h>

namespace irfarm::suite {
namespace {

using Lines = std::vector<std::string_view>;

std::string_view lineAt(const Lines& lines, std::uint32_t number) {
  return number >= 1 && number <= lines.size() ? lines[number - 1] : "";
}

/// Finds values by the parser's columns, which count code points.
class Spellings {
public:
  explicit Spellings(const Lines& lines) : lines(lines) {}

  std::string of(const toml::node& value) {
    const auto [number, column] = value.source().begin;
    const std::string_view line = lineAt(lines, number);
    std::vector<std::uint32_t>& starts = startsByLine[number];
    if (starts.empty())
      for (std::uint32_t at = 0; at < line.size(); ++at)
        if ((line[at] & 0xc0) != 0x80)
          starts.push_back(at);
    const std::string_view rest = column - 1 < starts.size() ? line.substr(starts[column - 1]) : "";
    std::string text(rest.substr(0, rest.find_first_of(" \t\r,]}#")));
    std::erase(text, '_');
    return text;
  }

private:
  const Lines& lines;
  std::map<std::uint32_t, std::vector<std::uint32_t>> startsByLine;
};

Node convert(const toml::node& source, std::string_view key, std::uint32_t line,
             Spellings& spellings) {
  Node node{.key = std::string(key), .line = line};
  if (const toml::table* table = source.as_table()) {
    for (const auto& [name, value] : *table)
      node.children.push_back(convert(value, name.str(), name.source().begin.line, spellings));
  } else if (const toml::array* list = source.as_array()) {
    node.kind = Node::Kind::List;
    for (const toml::node& item : *list)
      node.children.push_back(convert(item, key, item.source().begin.line, spellings));
  } else if (const auto* text = source.as_string()) {
    node.kind = Node::Kind::Text;
    node.text = text->get();
  } else if (const auto* integer = source.as_integer()) {
    node.kind = Node::Kind::Number;
    node.text = std::to_string(integer->get());
  } else {
    node.kind = source.is_floating_point() ? Node::Kind::Number
                : source.is_boolean()      ? Node::Kind::Boolean
                                           : Node::Kind::Date;
    node.text = spellings.of(source);
  }
  return node;
}

/// The usual causes of a syntax error, which the parser describes in its own terms.
std::string_view likelyCause(std::string_view line, std::string_view description) {
  const auto has = [&](std::string_view part) { return line.find(part) != std::string_view::npos; };
  if (has("“") || has("”") || has("‘") || has("’"))
    return "; use straight quotes";
  if (has("\u00a0") || has("\u200b") || has("\uFEFF"))
    return "; the line has a no-break or invisible space";
  if (has("\r"))
    return "; end lines with LF or CRLF, and not CR alone";
  if (line.starts_with("```"))
    return "; remove this Markdown fence";
  if (description.find("escape") != std::string_view::npos ||
      description.find("hex") != std::string_view::npos)
    return has("\\") ? "; double a backslash, or use 'single quotes'" : "";
  if (description.find("redefine") != std::string_view::npos)
    return "";
  const std::size_t equals = line.find('=');
  const std::string_view value =
      equals == std::string_view::npos ? "" : trim(line.substr(equals + 1));
  if (value.starts_with('{') && !has("}"))
    return "; a { table } must fit on one line";
  if (!value.empty() && value.find_first_of("\"'[{") == std::string_view::npos)
    return "; text, and a number with a unit, need \"quotes\"";
  return "";
}

void checkLimits(const Lines& lines, Problems& problems) {
  std::size_t tables = 0;
  for (std::uint32_t number = 1; number <= lines.size() && problems.empty(); ++number) {
    const std::string_view line = trim(lineAt(lines, number));
    if (std::cmp_greater(std::ranges::count(line, '.'), limits::dotsOnLine))
      problems.add(number, "",
                   fmt::format("the line has over {} dots; break it", limits::dotsOnLine));
    if (line.starts_with('[') && ++tables > limits::tables)
      problems.add(number, "", fmt::format("the file has over {} [[tables]]", limits::tables));
  }
  if (!problems.empty())
    problems.raise();
}

/// Whether there was anything to mask.
bool maskEnv(toml::node_view<toml::node> owner) {
  toml::table* env = owner["env"].as_table();
  if (!env || env->empty())
    return false;
  toml::table names;
  for (const auto& [name, value] : *env)
    names.insert(name, secrets::mask);
  names.is_inline(true);
  *env = std::move(names);
  return true;
}

} // namespace

std::string withoutSecrets(std::string_view text) {
  toml::table root = toml::parse(text);
  bool hasAny = maskEnv(root["build"]);
  if (toml::array* subjects = root["subjects"].as_array())
    for (toml::node& subject : *subjects)
      hasAny |= maskEnv(toml::node_view(subject));
  if (root["nightly"]["notify"]) {
    root["nightly"].as_table()->insert_or_assign("notify", toml::array{secrets::mask});
    hasAny = true;
  }
  if (!hasAny)
    return secrets::masked(std::string(text));
  std::ostringstream written;
  written << root << '\n';
  return secrets::masked(written.str());
}

Node parseDocument(std::string_view text, Problems& problems) {
  const Lines lines = split(text, '\n');
  checkLimits(lines, problems);
  try {
    Spellings spellings(lines);
    return convert(toml::parse(text), "", 1, spellings);
  } catch (const toml::parse_error& error) {
    constexpr std::size_t maxQuotedBytes = 100;
    const std::uint32_t number = error.source().begin.line;
    const std::string_view line = trim(lineAt(lines, number));
    problems.add(number, line.substr(0, maxQuotedBytes),
                 fmt::format("{}{}", error.description(), likelyCause(line, error.description())));
    problems.raise();
  }
}

} // namespace irfarm::suite
