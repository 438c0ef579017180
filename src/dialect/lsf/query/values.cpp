#include "dialect/lsf/query/values.h"

#include <fmt/chrono.h>

#include <optional>
#include <utility>
#include <vector>

#include "os/local_time.h"
#include "syntax/text.h"
#include "syntax/width.h"

namespace gpuq::lsf::query {
namespace {

// Where each character of UTF-8 text begins.
std::vector<std::size_t> character_starts(std::string_view text) {
  std::vector<std::size_t> starts;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (starts_character(text[at])) starts.push_back(at);
  }
  return starts;
}

// In megabytes below `least_in_gigabytes`; from there to a tenth of a gigabyte.
std::string scaled(Bytes size, Bytes least_in_gigabytes, std::string_view gap, std::string_view suffix) {
  if (size < least_in_gigabytes) return fmt::format("{}{}M{}", size / mebibyte, gap, suffix);
  const auto tenths = size / mebibyte * 10 / 1024;
  const auto fraction = tenths % 10 == 0 || tenths >= 1000 ? "" : fmt::format(".{}", tenths % 10);
  return fmt::format("{}{}{}G{}", tenths / 10, fraction, gap, suffix);
}

}  // namespace

std::string short_time(Time time) {
  // Most rows of a long listing are of the same minute as the last.
  thread_local std::pair<std::optional<Time>, std::string> last;
  if (const Time minute = std::chrono::floor<std::chrono::minutes>(time); last.first != minute)
    last = {minute, fmt::format("{:%b %e %H:%M}", os::local_time(time))};
  return last.second;
}

std::string event_time(Time time) {
  return fmt::format("{:%a %b %e %T}", os::local_time(time));
}

std::string numeric_time(Time time) {
  return fmt::format("{:%m/%d-%T}", os::local_time(time));
}

std::string in_minutes(Seconds duration) {
  return fmt::format("{:.1f}", std::chrono::duration<double, std::ratio<60>>(duration).count());
}

std::string used_size(Bytes size) {
  return scaled(size, gibibyte, " ", "bytes");
}

std::string limit_size(Bytes size) {
  return scaled(size, gibibyte, " ", "");
}

std::string host_size(Bytes size) {
  return scaled(size, 10'000 * mebibyte, "", "");
}

std::string head_of(std::string_view text, std::size_t width) {
  auto shown = printable(text);
  if (shown.size() <= width) return shown;
  if (const auto starts = character_starts(shown); width > 0 && starts.size() > width)
    shown.resize(starts[width]);
  return shown;
}

std::string tail_of(std::string_view text, std::size_t width) {
  auto shown = printable(text);
  if (shown.size() <= width) return shown;
  if (const auto starts = character_starts(shown); width > 0 && starts.size() > width)
    shown.replace(0, width == 1 ? shown.size() : starts[starts.size() - width + 1], "*");
  return shown;
}

std::string folded(std::string_view printable_line) {
  constexpr std::size_t width = 79;
  constexpr std::size_t indent = 21;
  const auto starts = character_starts(printable_line);
  std::string text;
  std::size_t done = 0;
  for (auto next = width; next < starts.size(); next += width - indent) {
    text += fmt::format("{}\n{:{}}", printable_line.substr(done, starts[next] - done), "", indent);
    done = starts[next];
  }
  return text.append(printable_line.substr(done));
}

}  // namespace gpuq::lsf::query
