#include "harness/exchange/numbers.h"

#include "harness/support/error.h"

#include <algorithm>
#include <charconv>

namespace irfarm::exchange {
namespace {

bool startsWithDigit(std::string_view text) {
  return !text.empty() && text[0] >= '0' && text[0] <= '9';
}

bool take(std::string_view& text, std::initializer_list<std::string_view> choices) {
  for (const std::string_view choice : choices)
    if (text.starts_with(choice)) {
      text.remove_prefix(choice.size());
      return true;
    }
  return false;
}

std::string_view takeDigits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

/// The digits before the decimal mark, or nothing if their groups are not thousands or lakhs.
std::optional<std::string> takeGroups(std::string_view& text, std::string_view separator) {
  std::string digits(takeDigits(text));
  const bool canLead = !digits.empty() && digits.size() <= 3 && digits[0] != '0';
  std::size_t last = 3;
  for (std::string_view rest = text;
       take(rest, {separator, " ", "'", "\u2019", "\u00a0", "\u2009", "\u202f"}) &&
       startsWithDigit(rest);
       text = rest) {
    const std::string_view group = takeDigits(rest);
    last = group.size();
    if (!canLead || last < 2 || last > 3)
      return std::nullopt;
    digits += group;
  }
  return last == 3 ? std::optional(digits) : std::nullopt;
}

std::optional<double> readWith(std::string_view text, DecimalMark mark, std::string_view& unit) {
  const bool isPoint = mark == DecimalMark::Point;
  const bool isNegative = take(text, {"-", "\u2212"});
  if (!isNegative)
    take(text, {"+"});
  const std::size_t length = text.size();
  std::optional<std::string> plain = takeGroups(text, isPoint ? "," : ".");
  if (!plain)
    return std::nullopt;
  const bool isGrouped = length - text.size() != plain->size();
  if (take(text, {isPoint ? "." : ","}))
    plain->append(".").append(takeDigits(text));
  if (std::string_view rest = text; take(rest, {"e", "E"})) {
    const bool isSmall = take(rest, {"-", "\u2212"});
    if (!isSmall)
      take(rest, {"+"});
    if (startsWithDigit(rest)) {
      if (isGrouped)
        return std::nullopt;
      plain->append(isSmall ? "e-" : "e").append(takeDigits(rest));
      text = rest;
    }
  }
  text = stripped(text);
  double value = 0;
  const auto [end, error] = std::from_chars(plain->data(), plain->data() + plain->size(), value);
  if (error != std::errc() || end != plain->data() + plain->size() ||
      text.find_first_of("0123456789.,:+-") != std::string_view::npos)
    return std::nullopt;
  unit = text;
  return isNegative ? -value : value;
}

} // namespace

Number readNumber(std::string_view cell) {
  Number number;
  number.readings = {readWith(cell, DecimalMark::Point, number.unit),
                     readWith(cell, DecimalMark::Comma, number.unit)};
  return number;
}

bool isBlank(std::string_view cell) {
  return cell.size() <= 4 && isAnyOf(folded(cell), {"", "na", "n/a", "#n/a", "nan", "null", "none",
                                                    "\u2013", "\u2014"});
}

std::uint64_t readWholeNumber(std::string_view cell) {
  const Number number = readNumber(cell);
  // "1.000" is no way to write a whole 1, so the larger reading is meant.
  const double value = std::max(number.readings[0], number.readings[1]).value_or(-1);
  if (!number.unit.empty() || value < 0 || value > 0x1p53 ||
      value != static_cast<double>(static_cast<std::uint64_t>(value)))
    throw InputError(cited(cell) + " is not a whole number");
  return static_cast<std::uint64_t>(value);
}

} // namespace irfarm::exchange
