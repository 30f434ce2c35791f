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

using Time = date::sys_time<std::chrono::nanoseconds>;

constexpr double secondsPerDay = 86400;
constexpr std::size_t longestDate = 64;

// A date is a day, then a time, then a zone, in the notation of date::parse.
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
constexpr std::array zoneFormats{"", "Z", " %Ez", " %z", " %z UTC", " UTC", " GMT"};

/// Whether `text` starts with that format, and if `isWhole`, ends with it too.
template <class Value>
bool parse(std::istringstream& text, const std::string& format, Value& value, bool isWhole) {
  text.clear();
  text.seekg(0);
  return date::from_stream(text, format.c_str(), value) && (!isWhole || text.peek() == EOF);
}

/// %Y takes two digits too, and the years of a count of nanoseconds end in 2262.
bool isInRange(date::year_month_day day) {
  return day.year() >= date::year(1900) && day.year() <= date::year(2200);
}

std::optional<double> secondsOf(std::istringstream& text, std::string day, char separator) {
  std::ranges::replace(day, '-', separator);
  if (date::year_month_day start; !parse(text, day, start, false) || !isInRange(start))
    return std::nullopt;
  // %z takes a number without a sign too, and so would take the end of a year or a time.
  const std::string whole = text.str();
  const std::size_t sign = whole.find_last_of("+-");
  const bool hasOffset =
      sign != std::string::npos && whole.size() - sign <= 9 && whole.find_first_of(":T") < sign;
  for (const std::string_view time : timeFormats)
    for (const std::string_view zone : zoneFormats)
      if (Time moment;
          (!time.starts_with('%') || day == "%Y%m%d") &&
          (zone.find('z') != std::string_view::npos) == hasOffset &&
          parse(text, fmt::format("{}{}{}", day, time, zone), moment, true) &&
          isInRange(std::chrono::floor<date::days>(date::round<std::chrono::milliseconds>(moment))))
        return std::chrono::duration<double>(moment.time_since_epoch()).count();
  return std::nullopt;
}

/// What the text means in each format that fits it, by that format's order.
std::map<std::optional<DateOrder>, double> readingsOf(std::string_view text) {
  std::map<std::optional<DateOrder>, double> readings;
  const std::string start(text.substr(0, longestDate));
  // The parser would take ten digits as seconds, which overflow. Only a stamp starts with so many.
  static const std::regex longNumber(R"(\D\d{10}|\d{15})");
  if (std::regex_search(start, longNumber))
    return readings;
  static const std::regex decimalComma(R"((:\d\d),(\d))");
  std::istringstream stream{std::regex_replace(start, decimalComma, "$1.$2")};
  const char separator =
      text.empty() ? '-' : text[std::min(text.find_first_of("-/."), text.size() - 1)];
  for (const auto& [format, order] : dayFormats)
    if (const std::optional<double> seconds = secondsOf(
            stream, std::string(format), separator == '/' || separator == '.' ? separator : '-')) {
      if (!order)
        return {{order, *seconds}};
      readings.emplace(order, *seconds);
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
