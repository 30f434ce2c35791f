#include "harness/exchange/dates.h"

#include "harness/support/error.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <fmt/chrono.h>
#include <utility>

namespace irfarm::exchange {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr double secondsPerDay = 86400;
constexpr std::size_t longestDate = 64;
constexpr std::size_t compactDigits = 8;

/// A date's parts, before their order is settled.
struct Parts {
  std::vector<std::string_view> numbers;
  int month = 0; ///< If it was named.
  double time = 0;
  double zone = 0;

  /// As 01/02/2024 and 01/02/24, whose order is a matter of custom.
  bool isByCustom() const { return month == 0 && numbers.size() == 3 && numbers[0].size() <= 2; }
  /// As 20240201.
  bool isCompact() const {
    return month == 0 && numbers.size() == 1 && numbers[0].size() == compactDigits;
  }
};

std::string_view takeRun(std::string_view& text, std::string_view letters) {
  const std::string_view run = text.substr(0, text.find_first_not_of(letters));
  text.remove_prefix(run.size());
  return run;
}

/// -1 if it is none.
int numberOf(std::string_view text) {
  int value = -1;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

/// After the hour: ":30", ":30:15.250".
bool takeTime(std::string_view& text, int hour, Parts& parts) {
  std::array<int, 2> rest{};
  for (int& part : rest)
    if (text.starts_with(':')) {
      text.remove_prefix(1);
      part = numberOf(takeRun(text, digits));
    }
  parts.time = (hour * 3600.0) + (rest[0] * 60.0) + rest[1];
  if (text.starts_with('.') || text.starts_with(',')) {
    text.remove_prefix(1);
    double scale = 1;
    for (const char digit : takeRun(text, digits))
      parts.time += (digit - '0') / (scale *= 10);
  }
  return hour >= 0 && hour < 24 && rest[0] >= 0 && rest[0] < 60 && rest[1] >= 0 && rest[1] <= 60;
}

/// "0930" or "093015".
bool setCompactTime(std::string_view number, Parts& parts) {
  if (number.size() != 4 && number.size() != 6)
    return false;
  const std::string spelled =
      fmt::format(":{}:{}", number.substr(2, 2), number.size() == 6 ? number.substr(4) : "0");
  std::string_view rest = spelled;
  return takeTime(rest, numberOf(number.substr(0, 2)), parts);
}

/// "+02:00", "-0700", "+2".
bool takeZone(std::string_view& text, Parts& parts) {
  const int sign = text[0] == '-' ? -1 : 1;
  text.remove_prefix(1);
  const std::string_view zone = takeRun(text, "0123456789:");
  const bool hasMinutes = zone.size() > 2;
  const int hours = numberOf(hasMinutes ? zone.substr(0, zone.size() - 2) : zone);
  const int minutes = hasMinutes ? numberOf(zone.substr(zone.size() - 2)) : 0;
  parts.zone = sign * ((hours * 3600.0) + (minutes * 60.0));
  return hours >= 0 && hours <= 14 && minutes >= 0 && minutes < 60;
}

bool takeWord(const std::string& word, bool hasTime, Parts& parts) {
  constexpr std::array<std::string_view, 19> names{
      "january",   "february",  "march",   "april",    "may",      "june",   "july",
      "august",    "september", "october", "november", "december", "monday", "tuesday",
      "wednesday", "thursday",  "friday",  "saturday", "sunday"};
  if (word == "am" || word == "pm") {
    const bool fits = hasTime && parts.time < 13 * 3600;
    parts.time = std::fmod(parts.time, secondsPerDay / 2) + (word == "pm" ? secondsPerDay / 2 : 0);
    return fits;
  }
  for (int index = 0; std::cmp_less(index, names.size()); ++index)
    if (word.size() >= 3 && names[index].starts_with(word))
      return index >= 12 || std::exchange(parts.month, index + 1) == 0;
  return isAnyOf(word, {"t", "z", "utc", "gmt", "st", "nd", "rd", "th", "at", "of"});
}

std::optional<Parts> partsOf(std::string_view text) {
  if (text.size() > longestDate)
    return std::nullopt;
  Parts parts;
  bool hasTime = false;
  while (!(text = stripped(text)).empty()) {
    bool isSound = true;
    if (const std::string_view number = takeRun(text, digits); !number.empty()) {
      if (text.starts_with(':'))
        isSound = !std::exchange(hasTime, true) && takeTime(text, numberOf(number), parts);
      else if (parts.isCompact())
        isSound = !std::exchange(hasTime, true) && setCompactTime(number, parts);
      else
        parts.numbers.push_back(number.substr(0, compactDigits));
      if (number.size() > compactDigits)
        isSound = isSound && !std::exchange(hasTime, true) &&
                  setCompactTime(number.substr(compactDigits), parts);
    } else if (const std::string_view word =
                   takeRun(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
               !word.empty()) {
      isSound = takeWord(folded(word), hasTime, parts);
    } else if (hasTime && (parts.isCompact() || parts.numbers.size() + (parts.month > 0) >= 3) &&
               (text[0] == '+' || text[0] == '-')) {
      isSound = takeZone(text, parts);
    } else {
      isSound = !takeRun(text, "-/.,_").empty();
    }
    if (!isSound)
      return std::nullopt;
  }
  return parts;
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
  const double latest = record::secondsSince1970() + (366 * secondsPerDay);
  for (const double seconds : {count, count / 1000})
    if (seconds >= 1e8 && seconds < latest)
      return seconds;
  return std::nullopt;
}

std::optional<double> secondsAt(const Parts& parts, std::string_view yearText, int month, int day) {
  int year = numberOf(yearText);
  if (yearText.size() == 2)
    year += year < 70 ? 2000 : 1900;
  if (year < 1900 || year > 9999 || month < 1 || month > 12 || day < 1 || day > 31)
    return std::nullopt;
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!date.ok())
    return std::nullopt;
  const auto days = static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
  return (days * secondsPerDay) + parts.time - parts.zone;
}

std::optional<double> secondsOf(const Parts& parts, DateOrder order) {
  const std::vector<std::string_view>& numbers = parts.numbers;
  if (parts.month > 0 && numbers.size() == 2) {
    const std::size_t year = numbers[0].size() == 4 ? 0 : 1;
    return secondsAt(parts, numbers[year], parts.month, numberOf(numbers[1 - year]));
  }
  if (parts.isCompact())
    return secondsAt(parts, numbers[0].substr(0, 4), numberOf(numbers[0].substr(4, 2)),
                     numberOf(numbers[0].substr(6)));
  if (parts.month > 0 || numbers.size() != 3)
    return std::nullopt;
  if (!parts.isByCustom() || order == DateOrder::YearFirst)
    return secondsAt(parts, numbers[0], numberOf(numbers[1]), numberOf(numbers[2]));
  const std::size_t month = order == DateOrder::MonthFirst ? 0 : 1;
  return secondsAt(parts, numbers[2], numberOf(numbers[month]), numberOf(numbers[1 - month]));
}

} // namespace

double readDate(std::string_view text, std::optional<DateOrder> order) {
  std::optional<double> found;
  if (const std::optional<Parts> parts = partsOf(text))
    for (const DateOrder each :
         {DateOrder::DayFirst, DateOrder::MonthFirst, DateOrder::YearFirst}) {
      const std::optional<double> seconds = secondsOf(*parts, order.value_or(each));
      if (found && seconds && *found != *seconds)
        throw InputError(cited(text) +
                         " could be several dates; give --date-order dmy, mdy or ymd");
      found = seconds ? seconds : found;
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
  const std::optional<Parts> parts = partsOf(text);
  if (!parts || !parts->isByCustom())
    return std::nullopt;
  std::optional<DateOrder> shown;
  for (const DateOrder each : {DateOrder::DayFirst, DateOrder::MonthFirst, DateOrder::YearFirst})
    if (secondsOf(*parts, each) && std::exchange(shown, each))
      return std::nullopt;
  return shown;
}

std::string dateText(double seconds) {
  if (!(std::abs(seconds) < 1e12))
    return "";
  using namespace std::chrono;
  const sys_time<milliseconds> time{milliseconds(std::llround(seconds * 1000))};
  const sys_seconds whole = floor<std::chrono::seconds>(time);
  const auto fraction = (time - whole).count();
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}{}Z", fmt::gmtime(whole.time_since_epoch().count()),
                     fraction > 0 ? fmt::format(".{:03}", fraction) : "");
}

} // namespace irfarm::exchange
