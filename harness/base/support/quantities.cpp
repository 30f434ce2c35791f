#include "harness/base/support/quantities.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"

#include <cctype>
#include <charconv>
#include <cmath>
#include <fmt/format.h>
#include <map>
#include <vector>

namespace irfarm {
namespace {

/// Clocks count nanoseconds in 64 bits, which holds a few times this.
constexpr double maxSeconds = 1e9;
constexpr double maxBytes = 0x1p62;

struct Term {
  double number = 0;
  std::string unit; ///< In lower case.
};

/// "1h 30m" as two terms. Empty where the text has any other shape.
std::vector<Term> readTerms(std::string_view text) {
  const auto front = [&] { return text.empty() ? 0 : static_cast<unsigned char>(text.front()); };
  std::vector<Term> terms;
  for (text = trim(text); !text.empty(); text = trim(text)) {
    Term& term = terms.emplace_back();
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), term.number);
    if (error != std::errc() || (!std::isdigit(front()) && front() != '.'))
      return {};
    text.remove_prefix(end - text.data());
    for (text = trim(text); std::isalpha(front()) || front() == '%'; text.remove_prefix(1))
      term.unit += static_cast<char>(std::tolower(front()));
  }
  return terms;
}

[[noreturn]] void refuse(std::string_view text, std::string_view kind, std::string_view examples) {
  const bool hasComma = text.find(',') != std::string_view::npos;
  throw InputError(fmt::format("'{}' is not {}; write it like {}{}", printable(text), kind,
                               examples, hasComma ? ", with a decimal point and no comma" : ""));
}

} // namespace

double secondsIn(std::string_view unit) {
  static const std::map<double, std::vector<std::string_view>> units{
      {1e-3, {"ms", "msec", "millisecond", "milliseconds"}},
      {1, {"s", "sec", "secs", "second", "seconds"}},
      {60, {"m", "min", "mins", "minute", "minutes"}},
      {3600, {"h", "hr", "hrs", "hour", "hours"}},
      {86400, {"d", "day", "days"}}};
  for (const auto& [seconds, names] : units)
    for (const std::string_view name : names)
      if (name == unit)
        return seconds;
  return 0;
}

// A lone letter is binary, as in Slurm and systemd.
double bytesIn(std::string_view unit) {
  if (unit == "b" || unit == "byte" || unit == "bytes")
    return 1;
  const std::size_t prefix = std::string_view("kmgt").find(unit.empty() ? ' ' : unit.front());
  if (prefix == std::string_view::npos)
    return 0;
  unit.remove_prefix(1);
  const auto power = static_cast<double>(prefix + 1);
  if (unit == "b")
    return std::pow(1000, power);
  return unit.empty() || unit == "i" || unit == "ib" ? std::pow(1024, power) : 0;
}

double parseDuration(std::string_view text) {
  constexpr std::string_view examples = R"("90s", "2.5m" or "1h 30m")";
  std::vector<Term> terms = readTerms(text);
  if (terms.empty())
    refuse(text, "a duration", examples);
  if (terms.size() == 1 && terms[0].unit.empty())
    terms[0].unit += 's';
  double seconds = 0;
  double previousUnit = maxSeconds;
  for (const Term& term : terms) {
    const double unit = secondsIn(term.unit);
    if (unit == 0 || unit >= previousUnit)
      refuse(text, "a duration", examples);
    seconds += term.number * unit;
    previousUnit = unit;
  }
  if (seconds > maxSeconds)
    refuse(text, "a duration of under 30 years", examples);
  return seconds;
}

std::uint64_t parseBytes(std::string_view text) {
  constexpr std::string_view examples = R"("512MiB", "8GiB" or "1.5 GB")";
  const std::vector<Term> terms = readTerms(text);
  if (terms.size() == 1 && terms[0].unit.empty())
    throw InputError(fmt::format("'{}' has no unit; write it like {}", printable(text), examples));
  const double unit = terms.size() == 1 ? bytesIn(terms[0].unit) : 0;
  if (unit == 0 || terms[0].number * unit > maxBytes)
    refuse(text, "an amount of memory", examples);
  return std::llround(terms[0].number * unit);
}

double parsePercent(std::string_view text) {
  const std::vector<Term> terms = readTerms(text);
  if (terms.size() == 1 && terms[0].unit.empty()) {
    const double number = terms[0].number;
    throw InputError(fmt::format(
        R"('{}' could be a percentage or a fraction; write "{:g}%"{})", printable(text), number,
        number > 0 && number < 1 ? fmt::format(R"( or "{:g}%")", number * 100) : ""));
  }
  if (terms.size() != 1 || (terms[0].unit != "%" && terms[0].unit != "percent"))
    refuse(text, "a percentage", R"("2%" or "0.5%")");
  return terms[0].number / 100;
}

} // namespace irfarm
