#include "harness/store/exchange/numbers.h"

#include "harness/base/support/error.h"
#include "harness/base/support/text.h"

#include <algorithm>
#include <locale>
#include <sstream>

namespace irfarm::exchange {
namespace {

struct Punctuation : std::numpunct<char> {
  explicit Punctuation(DecimalMark mark) : isPoint(mark == DecimalMark::Point) {}
  char do_decimal_point() const override { return isPoint ? '.' : ','; }
  char do_thousands_sep() const override { return isPoint ? ',' : '.'; }
  std::string do_grouping() const override { return "\3"; }
  bool isPoint;
};

std::optional<double> readWith(std::string_view digits, DecimalMark mark) {
  static const std::array locales{
      std::locale(std::locale::classic(), new Punctuation(DecimalMark::Point)),
      std::locale(std::locale::classic(), new Punctuation(DecimalMark::Comma))};
  // Nobody groups the digits of 0.250 or 1.250e3.
  if (digits.find(mark == DecimalMark::Point ? ',' : '.') != std::string_view::npos &&
      (digits[digits.find_first_not_of("+-")] == '0' ||
       digits.find_first_of("eE") != std::string_view::npos))
    return std::nullopt;
  std::istringstream stream{std::string(digits)};
  stream.imbue(locales[static_cast<std::size_t>(mark)]);
  double value = 0;
  return stream >> value && stream.eof() ? std::optional(value) : std::nullopt;
}

} // namespace

Number readNumber(std::string_view cell) {
  const std::size_t end = cell.find_last_of("0123456789") + 1;
  const std::string_view digits = cell.substr(0, end + cell.substr(end).starts_with('.'));
  return {{readWith(digits, DecimalMark::Point), readWith(digits, DecimalMark::Comma)},
          trim(cell.substr(digits.size()))};
}

bool isBlank(std::string_view cell) {
  return cell.size() <= 4 && isAnyOf(folded(cell), {"", "na", "n/a", "#n/a", "nan", "null", "none",
                                                    "\u2013", "\u2014"});
}

std::uint64_t readWholeNumber(std::string_view cell) {
  const Number number = readNumber(cell);
  // Nobody writes the size 1 as "1.000", so of the two readings the larger is meant.
  const double value = std::max(number.readings[0], number.readings[1]).value_or(-1);
  if (!number.unit.empty() || value < 0 || value > 0x1p53 ||
      value != static_cast<double>(static_cast<std::uint64_t>(value)))
    throw InputError(cited(cell) + " is not a whole number");
  return static_cast<std::uint64_t>(value);
}

} // namespace irfarm::exchange
