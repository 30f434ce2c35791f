#include "harness/inquire/ab/parameters.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <set>

namespace irfarm::ab {
namespace {

/// Each takes a dozen executions or more.
constexpr std::size_t mostCombinations = 1000;

using Values = std::vector<std::string>;

Values rangeOf(const std::array<std::string, 3>& range, const std::string& stepText) {
  const auto number = [](const std::string& text) {
    const std::optional<double> value = parseNumber<double>(text);
    if (!value || !std::isfinite(*value))
      throw InputError(
          fmt::format("-P and -D take numbers, and '{}' is none; -L takes words", printable(text)));
    return *value;
  };
  const double least = number(range[1]);
  const double step = stepText.empty() ? 1 : number(stepText);
  const double steps = std::floor(((number(range[2]) - least) / step) + 1e-9);
  if (step <= 0 || steps < 0)
    throw InputError("-P needs MIN no greater than MAX, and a step above 0");
  if (steps >= mostCombinations)
    throw InputError(
        fmt::format("-P {} has over {} values; -D sets a larger step, and -L takes a list",
                    printable(range[0]), mostCombinations));
  Values values(static_cast<std::size_t>(steps) + 1);
  for (std::size_t index = 0; index < values.size(); ++index)
    values[index] = fmt::format("{:.15g}", least + (step * static_cast<double>(index)));
  return values;
}

/// A backslash keeps a comma within a value.
Values listOf(const std::string& text) {
  Values values;
  for (bool goesOn = false; const std::string_view piece : split(text, ',')) {
    std::string& value = goesOn ? values.back() : values.emplace_back();
    value += piece;
    goesOn = piece.ends_with('\\');
    if (goesOn)
      value.back() = ',';
  }
  for (std::string& value : values)
    value = std::string(trim(value));
  return values;
}

/// None unless each is a size, and would be spelled as it was typed.
std::vector<std::uint64_t> sizesOf(const Values& values) {
  std::set<std::uint64_t> sizes;
  for (const std::string& value : values) {
    const std::int64_t size = parseNumber<std::int64_t>(value).value_or(0);
    if (size <= 0 || std::to_string(size) != value)
      return {};
    sizes.insert(size);
  }
  return {sizes.begin(), sizes.end()};
}

/// A list of a few close numbers is mostly one of versions or levels, such as 16,19,22.
bool isLadder(const std::vector<std::uint64_t>& sizes) {
  return sizes.size() >= 3 && (sizes.back() / 4 >= sizes.front() || sizes.front() >= 100);
}

std::vector<Choice> crossed(const std::vector<Choice>& choices, const std::string& name,
                            const Values& values) {
  std::vector<Choice> all;
  for (const Choice& choice : choices)
    for (const std::string& value : values)
      all.emplace_back(choice).values.emplace_back(name, value);
  return all;
}

} // namespace

std::string Choice::label() const {
  std::string text;
  for (const auto& [name, value] : values)
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
  return printable(text);
}

std::string Choice::applyTo(std::string line) const {
  for (const auto& [name, value] : values)
    line = replaced(std::move(line), fmt::format("{{{}}}", name), value);
  return line;
}

Scan scanOf(const Parameters& parameters, const std::vector<std::string>& lines) {
  if (!parameters.step.empty() && parameters.ranges.empty())
    throw InputError("-D is the step of -P, which is not given");
  std::vector<std::pair<std::string, Values>> all;
  all.reserve(parameters.ranges.size() + parameters.lists.size());
  for (const auto& range : parameters.ranges)
    all.emplace_back(range[0], rangeOf(range, parameters.step));
  for (const auto& [name, text] : parameters.lists)
    all.emplace_back(name, listOf(text));

  Scan scan{.choices = {{}}};
  std::set<std::string> names;
  std::size_t combinations = 1;
  for (const auto& [name, values] : all) {
    const std::string mark = '{' + name + '}';
    if (std::ranges::none_of(
            lines, [&](const std::string& line) { return line.find(mark) != std::string::npos; }))
      throw InputError(fmt::format("no command holds {}", printable(mark)));
    if (!names.insert(name).second || std::set(values.begin(), values.end()).size() < values.size())
      throw InputError(
          fmt::format("the parameter {}, or a value of it, is given twice", printable(name)));
    combinations *= values.size();
    if (combinations > mostCombinations)
      throw InputError(fmt::format("the parameters have over {} combinations", mostCombinations));
    const bool isRange = names.size() <= parameters.ranges.size();
    if (scan.sizes.empty() && (isRange ? !sizesOf(values).empty() : isLadder(sizesOf(values)))) {
      scan.sizeName = name;
      scan.sizes = sizesOf(values);
    } else {
      scan.choices = crossed(scan.choices, name, values);
    }
  }
  return scan;
}

} // namespace irfarm::ab
