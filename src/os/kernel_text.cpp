#include "os/kernel_text.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

namespace gpuq::os {
namespace {

// Beyond any real count of pages, kibibytes or ticks, and still far from overflowing as bytes or
// milliseconds.
constexpr std::int64_t most_units = std::int64_t{1} << 44;

std::string_view take_word(std::string_view& text) {
  const auto is_blank = [](char letter) { return letter == ' ' || letter == '\t' || letter == '\n'; };
  const auto* start = std::ranges::find_if_not(text, is_blank);
  const auto* end = std::find_if(start, text.end(), is_blank);
  text = {end, text.end()};
  return {start, end};
}

std::string_view take_line(std::string_view& text) {
  const auto line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

// What follows the digits, as in "12.5" or "0-3", is passed over.
std::optional<std::int64_t> number_opening(std::string_view word) {
  std::int64_t number = std::numeric_limits<std::int64_t>::max();
  if (word.starts_with('-') || std::from_chars(word.begin(), word.end(), number).ptr == word.begin())
    return std::nullopt;
  return number;
}

std::string_view word_after(std::string_view label, std::string_view text) {
  while (!text.empty()) {
    if (auto line = take_line(text); take_word(line) == label) return take_word(line);
  }
  return "";
}

pid_t pid_or_zero(std::int64_t number) {
  return std::in_range<pid_t>(number) ? static_cast<pid_t>(number) : 0;
}

double load_average(std::string_view word) {
  double load = 0;
  std::from_chars(word.begin(), word.end(), load);
  return std::isfinite(load) ? std::max(load, 0.0) : 0;
}

}  // namespace

std::vector<std::int64_t> leading_numbers(std::string_view text) {
  std::vector<std::int64_t> numbers;
  while (const auto number = number_opening(take_word(text))) numbers.push_back(*number);
  return numbers;
}

std::vector<pid_t> leading_pids(std::string_view text) {
  std::vector<pid_t> pids;
  for (const auto number : leading_numbers(text)) {
    if (!std::in_range<pid_t>(number)) break;
    pids.push_back(static_cast<pid_t>(number));
  }
  return pids;
}

std::int64_t labelled_number(std::string_view text, std::string_view label) {
  return number_opening(label.empty() ? take_word(text) : word_after(label, text)).value_or(0);
}

std::int64_t labelled_bytes(std::string_view text, std::string_view label) {
  return std::min(labelled_number(text, label), most_units) * 1024;
}

std::int64_t bytes_of_pages(std::int64_t pages) {
  return std::min(pages, most_units) * sysconf(_SC_PAGESIZE);
}

std::chrono::milliseconds time_of_ticks(std::int64_t ticks) {
  return std::chrono::milliseconds(std::min(ticks, most_units) * 1000 / sysconf(_SC_CLK_TCK));
}

std::optional<TaskStat> task_stat_in(std::string_view stat, pid_t id) {
  const auto name_end = stat.rfind(") ");  // The name itself may hold anything.
  const auto name_start = stat.find('(') + 1;
  if (name_end == std::string_view::npos || name_start == 0 || name_start > name_end) return std::nullopt;

  // Numbered as in proc(5).
  enum Field : std::uint8_t {
    State = 3,
    Parent = 4,
    Session = 6,
    User = 14,
    System = 15,
    ChildUser = 16,
    ChildSystem = 17,
    Threads = 20,
    Start = 22,
    Pages = 24
  };
  std::array<std::string_view, Pages + 1 - State> words;
  auto rest = stat.substr(name_end + 1);
  for (auto& word : words) word = take_word(rest);
  if (words.back().empty()) return std::nullopt;

  const auto field = [&](Field number) { return number_opening(words.at(number - State)).value_or(0); };
  // A process whose first thread has exited looks like a zombie while its other threads run on.
  return TaskStat{.name = std::string(stat.substr(name_start, name_end - name_start)),
                  .has_exited = (words[0] == "Z" || words[0] == "X") && field(Threads) <= 1,
                  .process = {.id = {id, static_cast<std::uint64_t>(field(Start))},
                              .parent = pid_or_zero(field(Parent)),
                              .session = pid_or_zero(field(Session)),
                              .resident_bytes = bytes_of_pages(field(Pages))},
                  .cpu_time = time_of_ticks(field(User)) + time_of_ticks(field(System)),
                  .children_cpu_time = time_of_ticks(field(ChildUser)) + time_of_ticks(field(ChildSystem))};
}

Readiness readiness_in(std::string_view status, int signal) {
  const auto is_in = [&](std::string_view label) {
    const auto digits = word_after(label, status);
    std::uint64_t mask = 0;
    std::from_chars(digits.begin(), digits.end(), mask, 16);
    return signal >= 1 && signal <= 64 && (mask >> (signal - 1) & 1U) != 0;
  };
  if (is_in("SigCgt:") || is_in("SigIgn:")) return Readiness::CatchesOrIgnores;
  return is_in("SigBlk:") ? Readiness::Blocks : Readiness::None;
}

// After its heading, it has a line for each resource in order, in columns of fixed width.
std::vector<std::uint64_t> hard_limits_in(std::string_view table) {
  constexpr std::size_t column = 47;
  std::vector<std::uint64_t> limits;
  take_line(table);
  for (auto line = take_line(table); line.size() > column; line = take_line(table)) {
    line.remove_prefix(column);
    const auto word = take_word(line);
    std::uint64_t limit = RLIM_INFINITY;
    if (word != "unlimited" && std::from_chars(word.begin(), word.end(), limit).ec != std::errc()) break;
    limits.push_back(limit);
  }
  return limits;
}

// "0.52 0.58 0.59 2/1200 31337"
LoadAverages load_averages_in(std::string_view text) {
  std::array<std::string_view, 4> words;
  for (auto& word : words) word = take_word(text);
  const auto runnable = std::min<std::int64_t>(labelled_number(words[3]), std::numeric_limits<int>::max());
  return {load_average(words[0]), load_average(words[2]), static_cast<int>(runnable)};
}

}  // namespace gpuq::os
