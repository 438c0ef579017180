#include "dialect/slurm/query/values.h"

#include <fmt/compile.h>

#include <array>
#include <cstdlib>
#include <ctime>

#include "os/environment.h"
#include "os/local_time.h"

namespace gpuq::slurm::query {
namespace {

std::string strftime_text(const char* format, const std::tm& time) {
  std::array<char, 256> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, &time)};
}

const char* relative_format(const std::tm& time) {
  const auto day_of = [](const std::tm& parts) {
    return std::chrono::sys_days(std::chrono::year(parts.tm_year + 1900) / 1 / 1) +
           std::chrono::days(parts.tm_yday);
  };
  const auto days = (day_of(time) - day_of(os::local_time(current_time()))).count();
  if (days == -1) return "Ystday %H:%M";
  if (days == 0) return "%H:%M:%S";
  if (days == 1) return "Tomorr %H:%M";
  if (std::abs(days) > 365) return "%-d %b %Y";
  return days < 0 || days > 6 ? "%-d %b %H:%M" : "%a %H:%M";
}

}  // namespace

std::string short_duration(Seconds duration) {
  auto text = long_duration(duration);
  if (duration >= std::chrono::hours(10)) return text;
  if (duration >= std::chrono::hours(1)) return text.substr(1);
  return text.substr(duration >= std::chrono::minutes(10) ? 3 : 4);
}

std::string long_duration(Seconds duration) {
  const auto days = std::chrono::floor<std::chrono::days>(duration);
  const std::chrono::hh_mm_ss clock(duration - days);
  return fmt::format(FMT_COMPILE("{}{:02}:{:02}:{:02}"),
                     days.count() > 0 ? fmt::format("{}-", days.count()) : "", clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count());
}

std::string cpu_duration(Milliseconds duration) {
  auto text = long_duration(std::chrono::floor<Seconds>(duration));
  if (duration >= std::chrono::hours(1) || duration == Milliseconds(0)) return text;
  return fmt::format("{}.{:03}", text.substr(3), duration.count() % 1000);
}

std::string time_stamp(std::optional<Time> time, std::string_view absent) {
  if (!time) return std::string(absent);
  static const auto format = os::variable("SLURM_TIME_FORMAT").value_or("standard");
  const auto parts = os::local_time(*time);
  if (format == "relative") return strftime_text(relative_format(parts), parts);
  return strftime_text(format.find('%') != std::string::npos ? format.c_str() : "%FT%T", parts);
}

std::string date_line(Time time) {
  return strftime_text("%a %b %d %T %Y\n", os::local_time(time));
}

std::string size_text(Bytes size, char unit, SizeStyle style) {
  constexpr std::string_view units = "KMGTP";
  const auto bytes_in = [](std::size_t place) { return Bytes{1} << (10 * (place + 1)); };
  auto place = units.find(unit);
  size = round_up(size, bytes_in(place));
  if (size == 0) return "0";
  if (style.unit) {
    place = units.find(*style.unit);
  } else if (style.convert) {
    while (place + 1 < units.size() && size >= bytes_in(place + 1) && size % (bytes_in(place + 1) / 2) == 0)
      ++place;
  }
  if (size % bytes_in(place) == 0) return fmt::format("{}{}", size / bytes_in(place), units[place]);
  return fmt::format("{:.2f}{}", static_cast<double>(size) / static_cast<double>(bytes_in(place)),
                     units[place]);
}

std::string gres_tres(const Resources& resources) {
  return (resources.gpus > 0 ? fmt::format(",gres/gpu={}", resources.gpus) : "") +
         (resources.shards > 0 ? fmt::format(",gres/shard={}", resources.shards) : "");
}

std::string tres_text(const Resources& resources, SizeStyle style) {
  return fmt::format("cpu={0}{1},node=1,billing={0}{2}", resources.cpus,
                     resources.memory ? ",mem=" + size_text(*resources.memory, 'M', style) : "",
                     gres_tres(resources));
}

}  // namespace gpuq::slurm::query
