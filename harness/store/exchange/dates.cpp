#include "harness/store/exchange/dates.h"

#include "harness/base/support/error.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <date/date.h>
#include <map>
#include <regex>
#include <sstream>

namespace irfarm::exchange {
namespace {

// Not whole numbers, since the parser converts seconds before it checks them, and would overflow.
using Time = date::sys_time<std::chrono::duration<long double, std::nano>>;

constexpr double secondsPerDay = 86400;
constexpr std::size_t longestDate = 64;

// A date is a day and a time, in the notation of date::parse, and then a zone.
struct DayFormat {
  std::string_view format;        ///< Each - may also be / or a full stop.
  std::optional<DateOrder> order; ///< Set where the same text may fit another order too.
};
constexpr auto dayFormats = std::to_array<DayFormat>({{"%Y-%m-%d"},
                                                      {"%Y%m%d"},
                                                      {"%d-%b-%Y"},
                                                      {"%d-%b-%y"},
                                                      {"%d %b %Y"},
                                                      {"%d %b %y"},
                                                      {"%b %d, %Y"},
                                                      {"%b %d %Y"},
                                                      {"%a, %d %b %Y"},
                                                      {"%a, %b %d, %Y"},
                                                      {"%a %d %b %Y"},
                                                      {"%a %b %d %T %Y"},
                                                      {"%a %b %d %T UTC %Y"},
                                                      {"%a %b %d %I:%M:%S %p UTC %Y"},
                                                      {"%d-%m-%Y", DateOrder::DayFirst},
                                                      {"%m-%d-%Y", DateOrder::MonthFirst},
                                                      {"%d-%m-%y", DateOrder::DayFirst},
                                                      {"%m-%d-%y", DateOrder::MonthFirst},
                                                      {"%y-%m-%d", DateOrder::YearFirst}});
constexpr std::array timeFormats{
    "",     "T%T",           " %T",        "T%R",     " %R",    " %I:%M:%S %p", " %I:%M %p",
    ", %T", ", %I:%M:%S %p", ", %I:%M %p", "T%H%M%S", "%H%M%S", "%H%M"};

/// Whether `text` starts with that format, and if `isWhole`, ends with it too.
template <class Value>
bool parse(std::istringstream& text, const std::string& format, Value& value, bool isWhole) {
  text.clear();
  text.seekg(0);
  return date::from_stream(text, format.c_str(), value) && (!isWhole || text.peek() == EOF);
}

/// %Y takes any year, even one of two digits.
bool isInRange(date::year_month_day day) {
  return day.year() >= date::year(1900) && day.year() <= date::year(2200);
}

std::optional<Time> timeOf(std::istringstream& text, std::string day, char separator) {
  std::ranges::replace(day, '-', separator);
  if (date::year_month_day start; !parse(text, day, start, false) || !isInRange(start))
    return std::nullopt;
  for (const std::string_view time : timeFormats)
    if (Time moment; (!time.starts_with('%') || day == "%Y%m%d") &&
                     parse(text, fmt::format("{}{}", day, time), moment, true))
      return moment;
  return std::nullopt;
}

/// Takes the zone off the end. Not by %z, which needs no sign, and so takes the end of a year too.
std::chrono::minutes takeZone(std::string& text) {
  static const std::regex universal("(Z| *UTC| *GMT)$");
  static const std::regex offset(R"((.*\d[:T]\d.*?) *([+-])(\d\d?(?!\d)|\d\d)(?::?(\d\d))?)");
  text = std::regex_replace(text, universal, "");
  std::smatch parts;
  if (!std::regex_match(text, parts, offset))
    return {};
  const int minutes = (60 * std::stoi(parts[3])) + (parts[4].matched ? std::stoi(parts[4]) : 0);
  const std::chrono::minutes ahead(parts[2] == "-" ? -minutes : minutes);
  text = parts[1];
  return ahead;
}

/// What the text means in each format that fits it, by that format's order.
std::map<std::optional<DateOrder>, double> readingsOf(std::string_view text) {
  std::map<std::optional<DateOrder>, double> readings;
  static const std::regex decimalComma(R"((:\d\d),(\d))");
  std::string local =
      std::regex_replace(std::string(text.substr(0, longestDate)), decimalComma, "$1.$2");
  const std::chrono::minutes ahead = takeZone(local);
  std::istringstream stream(local);
  const char separator =
      text.empty() ? '-' : text[std::min(text.find_first_of("-/."), text.size() - 1)];
  for (const auto& [format, order] : dayFormats) {
    const std::optional<Time> time =
        timeOf(stream, std::string(format), separator == '/' || separator == '.' ? separator : '-');
    // As it will be exported, so that it can be read back.
    if (!time ||
        !isInRange(date::floor<date::days>(date::round<std::chrono::milliseconds>(*time - ahead))))
      continue;
    const double seconds =
        std::chrono::duration<double>((*time - ahead).time_since_epoch()).count();
    if (!order)
      return {{order, seconds}};
    readings.emplace(order, seconds);
  }
  return readings;
}

/// Seconds or milliseconds since 1970, or a spreadsheet's days since 1900. No two ranges overlap.
std::optional<double> readCount(std::string_view text) {
  std::string plain(text.substr(0, longestDate));
  std::ranges::replace(plain, ',', '.');
  double count = 0;
  if (std::from_chars(plain.data(), plain.data() + plain.size(), count, std::chars_format::fixed)
          .ptr != plain.data() + text.size())
    return std::nullopt;
  constexpr double daysTo1970 = 25569;
  if (count >= daysTo1970 && count < 80000)
    return std::round((count - daysTo1970) * secondsPerDay);
  // One that is years ahead is more likely a stamp such as 2024122509.
  const double latest = model::secondsSince1970() + (366 * secondsPerDay);
  for (const double seconds : {count, count / 1000})
    if (seconds >= 1e8 && seconds < latest)
      return seconds;
  return std::nullopt;
}

} // namespace

double readDate(std::string_view text, std::optional<DateOrder> order) {
  std::optional<double> found;
  for (const auto& [own, seconds] : readingsOf(text)) {
    if (own && order && own != order)
      continue;
    if (found && *found != seconds)
      throw InputError(cited(text) + " could be several dates; give --date-order dmy, mdy or ymd");
    found = seconds;
  }
  // Only now, as 202412250930 would also be a count of milliseconds, in 1976.
  found = found ? found : readCount(text);
  if (!found)
    throw InputError(fmt::format("{} is not a date{}; write it like 2024-12-25 or "
                                 "2024-12-25T09:30:00+01:00",
                                 cited(text), order ? " in the order of the others" : ""));
  return *found;
}

std::optional<DateOrder> orderShownBy(std::string_view text) {
  const auto readings = readingsOf(text);
  return readings.size() == 1 ? readings.begin()->first : std::nullopt;
}

std::string dateText(double seconds) {
  if (!(std::abs(seconds) < 1e12))
    return "";
  const date::sys_time<std::chrono::milliseconds> time{
      std::chrono::milliseconds(std::llround(seconds * 1000))};
  const auto whole = std::chrono::floor<std::chrono::seconds>(time);
  return whole == time ? date::format("%FT%TZ", whole) : date::format("%FT%TZ", time);
}

} // namespace irfarm::exchange
