#include "syntax/amounts.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <ctime>

#include "os/error.h"
#include "os/local_time.h"
#include "syntax/text.h"

namespace gpuq {
namespace {

constexpr std::string_view size_units = "KMGTP";
constexpr double max_size = 0x1p60;
constexpr double max_seconds = 100 * 365 * 86400.0;
constexpr int max_range_end = 65535;

// Takes a number that is not negative, and the blanks after it, off the front of `text`.
std::optional<double> take_decimal(std::string_view& text) {
  double value = 0;
  if (text.empty() || text[0] < '0' || text[0] > '9') return std::nullopt;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), value, std::chars_format::fixed);
  if (error != std::errc()) return std::nullopt;
  text = trim(text.substr(end - text.data()));
  return value;
}

std::optional<double> seconds_in_unit(std::string_view unit) {
  constexpr std::array<std::pair<std::string_view, double>, 4> units{
      {{"seconds", 1}, {"minutes", 60}, {"hours", 3600}, {"days", 86400}}};
  for (const auto& [name, seconds] : units) {
    if (!unit.empty() && name.starts_with(unit)) return seconds;
  }
  return std::nullopt;
}

std::optional<double> seconds_with_units(std::string_view text) {
  double total = 0;
  do {
    const auto count = take_decimal(text);
    const auto unit = text.substr(0, text.find_first_of(" 0123456789"));
    const auto seconds = seconds_in_unit(unit);
    if (!count || !seconds) return std::nullopt;
    total += *count * *seconds;
    text = trim(text.substr(unit.size()));
  } while (!text.empty());
  return total;
}

std::string with_units(std::string_view text) {
  const auto clock = split(text, ':');
  if (clock.size() == 3) return fmt::format("{}h{}m{}s", clock[0], clock[1], clock[2]);
  return text == "0" ? "0s" : lower_case(text);
}

}  // namespace

std::optional<std::int64_t> to_integer(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<int> to_count(std::string_view text) {
  const auto count = to_integer(text);
  return count > 0 && count <= max_count ? std::optional(static_cast<int>(*count)) : std::nullopt;
}

int parse_count(std::string_view text, int least) {
  const auto count = to_integer(trim(text));
  if (!count || *count < least || *count > max_count) {
    fail("'{}' is not a whole number from {} to {}", text, least, max_count);
  }
  return static_cast<int>(*count);
}

JobId parse_job_id(std::string_view text) {
  const auto number = to_integer(trim(text));
  if (!number || *number < 1) fail("'{}' is not a job number; `gpuq jobs --all` lists them", text);
  return JobId{*number};
}

Bytes parse_size(std::string_view text) {
  auto rest = trim(text);
  const auto count = take_decimal(rest);
  const auto unit = lower_case(rest);
  const auto power = unit.empty() ? std::string::npos : lower_case(size_units).find(unit[0]);
  if (!count || power == std::string::npos ||
      (unit.size() > 1 && unit.substr(1) != "b" && unit.substr(1) != "ib")) {
    fail("'{}' is not a size; give a number and a unit, such as 512M or 16G", text);
  }
  const double size = std::ldexp(*count, 10 * static_cast<int>(power + 1));
  if (size > max_size) fail("'{}' is too large a size", text);
  return std::llround(size);
}

std::string format_size(Bytes size) {
  std::size_t power = 0;
  double count = static_cast<double>(size) / 1024;
  for (; count >= 1024 && power + 1 < size_units.size(); ++power) count /= 1024;
  // Rounded down, so that a size given as the most that fits does fit.
  return fmt::format("{}{}", std::floor(count * 10) / 10, size_units[power]);
}

Seconds parse_duration(std::string_view text) {
  const auto seconds = seconds_with_units(with_units(trim(text)));
  if (!seconds) fail("'{}' is not a duration; give units, such as 90s, 30m, 1h30m or 14d", text);
  if (*seconds > max_seconds) fail("'{}' is too long a duration", text);
  return Seconds(std::llround(std::ceil(*seconds)));
}

std::string format_duration(Milliseconds duration) {
  const auto tenths = std::max<std::int64_t>(duration.count(), 0) / 100;
  const auto seconds = tenths / 10;
  // Compiled, since a long list has one in each row.
  const auto two_units = [](auto large, char large_unit, auto small, char small_unit) {
    return small > 0 ? fmt::format(FMT_COMPILE("{}{}{}{}"), large, large_unit, small, small_unit)
                     : fmt::format(FMT_COMPILE("{}{}"), large, large_unit);
  };
  if (seconds < 10 && tenths % 10 > 0) return two_units(seconds, '.', tenths % 10, 's');
  if (seconds < 60) return two_units(seconds, 's', 0, ' ');
  if (seconds < 3600) return two_units(seconds / 60, 'm', seconds % 60, 's');
  if (seconds < 86400) return two_units(seconds / 3600, 'h', seconds / 60 % 60, 'm');
  return two_units(seconds / 86400, 'd', seconds / 3600 % 24, 'h');
}

std::vector<int> parse_ranges(std::string_view text) {
  std::vector<std::pair<int, int>> ranges;
  for (const auto range : split(trim(text), ',')) {
    const auto dash = range.find('-');
    const auto first = to_integer(trim(range.substr(0, dash)));
    const auto last = dash == std::string_view::npos ? first : to_integer(trim(range.substr(dash + 1)));
    if (!first || !last || *last < *first || *last > max_range_end) {
      fail("'{}' is not a list of numbers up to {}, such as 0-3,8", text, max_range_end);
    }
    ranges.emplace_back(*first, *last);
  }
  std::ranges::sort(ranges);
  std::vector<int> numbers;
  for (const auto& [first, last] : ranges) {
    const int next = numbers.empty() ? first : std::max(first, numbers.back() + 1);
    for (int number = next; number <= last; ++number) numbers.push_back(number);
  }
  return numbers;
}

std::string format_ranges(const std::vector<int>& numbers) {
  std::vector<std::string> ranges;
  for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    ranges.push_back(first == last ? fmt::to_string(numbers[first])
                                   : fmt::format("{}-{}", numbers[first], numbers[last]));
  }
  return fmt::to_string(fmt::join(ranges, ","));
}

std::string format_time(Time time) {
  const auto local = os::local_time(time);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%F %T", &local)};
}

}  // namespace gpuq
