#include "dialect/slurm/dates.h"

#include <array>
#include <ctime>
#include <utility>

#include "os/local_time.h"
#include "syntax/amounts.h"
#include "syntax/pasted.h"
#include "syntax/text.h"

namespace gpuq::slurm {
namespace {

constexpr int year_not_given = -1;

std::optional<Time> read_offset(std::string_view text, Time now) {
  constexpr auto units = std::to_array<std::pair<std::string_view, int>>(
      {{"seconds", 1}, {"minutes", 60}, {"hours", 3600}, {"days", 86400}, {"weeks", 7 * 86400}});
  constexpr std::int64_t farthest = 100LL * 365 * 86400;
  if (text.empty()) return now;
  const auto digits = text.substr(1, text.find_first_not_of("0123456789", 1) - 1);
  const auto unit = trim(text.substr(1 + digits.size()));
  const auto count = to_integer(digits);
  if (!count || (text[0] != '+' && text[0] != '-')) return std::nullopt;
  for (const auto& [name, seconds] : units) {
    if (name.starts_with(unit) && *count <= farthest / seconds)
      return now + Seconds((text[0] == '-' ? -*count : *count) * seconds);
  }
  return std::nullopt;
}

// Fills in the fields that the first fitting format names, if one fits all of the text.
bool scan_whole(const std::string& text, std::initializer_list<const char*> formats, std::tm& fields) {
  for (const char* format : formats) {
    auto trial = fields;
    const char* rest = strptime(text.c_str(), format, &trial);
    if (rest == nullptr || *rest != '\0') continue;
    fields = trial;
    return true;
  }
  return false;
}

bool scan_time_of_day(const std::string& text, std::tm& fields) {
  constexpr auto named = std::to_array<std::pair<std::string_view, int>>(
      {{"midnight", 0}, {"elevenses", 11}, {"noon", 12}, {"fika", 15}, {"teatime", 16}});
  for (const auto& [name, hour] : named) {
    if (text != name) continue;
    fields.tm_hour = hour;
    return true;
  }
  return scan_whole(text, {"%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p", "%I %p"}, fields);
}

bool scan_day(const std::string& text, std::tm& fields) {
  if (text == "today" || text == "tomorrow") {
    fields.tm_mday += text == "today" ? 0 : 1;
    return true;
  }
  auto day = fields;
  day.tm_year = year_not_given;
  const bool is_run_together = to_integer(text).has_value();
  if (is_run_together && text.size() != 4 && text.size() != 6) return false;
  if (!scan_whole(text, {"%Y-%m-%d", "%m/%d/%y", "%m/%d", "%m.%d.%y", "%m.%d", "%m%d%y", "%m%d"}, day))
    return false;
  using namespace std::chrono;
  const year some_year(day.tm_year == year_not_given ? 2000 : day.tm_year + 1900);
  if (!(some_year / (day.tm_mon + 1) / day.tm_mday).ok()) return false;
  fields = day;
  return true;
}

bool scan_day_and_time(const std::string& text, std::tm& fields) {
  if (scan_day(text, fields)) return true;
  for (auto at = text.find_first_of("t- "); at != std::string::npos; at = text.find_first_of("t- ", at + 1)) {
    auto trial = fields;
    const auto before = text.substr(0, at);
    const auto after = text.substr(at + 1);
    if ((scan_day(before, trial) && scan_time_of_day(after, trial)) ||
        (scan_time_of_day(before, trial) && scan_day(after, trial))) {
      fields = trial;
      return true;
    }
  }
  return false;
}

// The moment itself, or the one a day or a year from it if it lies on the wrong side of `now`.
Time on_the_right_side(std::tm fields, int std::tm::* period, Time now, Towards towards) {
  if (towards == Towards::Future && os::from_local_time(fields) < now) ++(fields.*period);
  if (towards == Towards::Past && os::from_local_time(fields) > now) --(fields.*period);
  return os::from_local_time(fields);
}

}  // namespace

std::optional<Time> read_date(std::string_view text, Time now, Towards towards) {
  constexpr std::size_t longest = 64;
  if (text.size() > longest) return std::nullopt;
  const auto plain = lower_case(trim(plain_punctuation(text)));
  if (plain.starts_with("now")) return read_offset(plain.substr(3), now);

  auto today = os::local_time(now);
  today.tm_hour = today.tm_min = today.tm_sec = 0;

  auto fields = today;
  if (scan_time_of_day(plain, fields)) {
    // Looking back, Slurm means today's, even if that is yet to come.
    if (towards == Towards::Past) return os::from_local_time(fields);
    return on_the_right_side(fields, &std::tm::tm_mday, now, towards);
  }
  if (!scan_day_and_time(plain, fields)) return std::nullopt;
  if (fields.tm_year != year_not_given) return os::from_local_time(fields);
  fields.tm_year = today.tm_year;
  const bool is_today = fields.tm_mon == today.tm_mon && fields.tm_mday == today.tm_mday;
  return is_today ? os::from_local_time(fields) : on_the_right_side(fields, &std::tm::tm_year, now, towards);
}

}  // namespace gpuq::slurm
