#include "replay/trace.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

#include "os/error.h"
#include "syntax/amounts.h"
#include "syntax/pasted.h"
#include "syntax/text.h"

namespace gpuq::replay {
namespace {

constexpr std::int64_t most_seconds = 4'000'000'000;  // Room for Unix times.
constexpr std::int64_t most_mebibytes = 1'000'000'000;

// Spreadsheets quote cells at will, and in much of the world put semicolons between them.
Words cells_of(std::string_view line) {
  const auto unusual = line.find_first_of(";\t");
  const char separator = unusual == std::string_view::npos ? ',' : line[unusual];
  Words cells;
  for (auto cell : split(line, separator)) {
    cell = trim(cell);
    if (cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"'))
      cell = cell.substr(1, cell.size() - 2);
    cells.push_back(lower_case(cell));
  }
  return cells;
}

void check_heading(const Words& heading) {
  for (const auto* column : {"submit_s", "duration_s", "gpus"}) {
    if (std::ranges::count(heading, column) != 1)
      fail("expected one column named {}, in a heading such as submit_s,duration_s,gpus,cpus,mem_mb", column);
  }
}

TracedJob read_row(const Words& heading, const Words& cells) {
  if (cells.size() != heading.size())
    fail("it has {}, but the heading has {}", count_of(cells.size(), "cell"), heading.size());
  const auto number = [&](std::string_view column, std::int64_t most) -> std::int64_t {
    const auto place = std::ranges::find(heading, column);
    if (place == heading.end()) return 0;
    const auto& cell = cells[place - heading.begin()];
    const auto value = to_integer(cell);
    if (!value || *value < 0 || *value > most)
      fail("{} is '{}', but must be a whole number from 0 to {}", column, printable(cell.substr(0, 40)),
           most);
    return *value;
  };
  return {.submitted = Seconds(number("submit_s", most_seconds)),
          .duration = Seconds(number("duration_s", most_seconds)),
          .gpus = static_cast<int>(number("gpus", max_count)),
          .cpus = static_cast<int>(number("cpus", max_count)),
          .memory = number("mem_mb", most_mebibytes) * mebibyte};
}

}  // namespace

Trace parse_trace(std::string_view text, std::string_view source) {
  const auto clean = plain_punctuation(unix_text(text, source));
  Words heading;
  Trace trace;
  for (int number = 0; const auto line : split(clean, '\n')) {
    ++number;
    auto cells = cells_of(line);
    if (std::ranges::all_of(cells, &std::string::empty)) continue;
    try {
      if (heading.empty()) {
        check_heading(heading = std::move(cells));
        continue;
      }
      const auto job = read_row(heading, cells);
      if (!trace.empty() && job.submitted < trace.back().submitted)
        fail("this job arrives before the one above it; sort the rows by submit_s");
      trace.push_back(job);
    } catch (const Error& error) {
      fail("{}:{}: {}", source, number, error.what());
    }
  }
  if (trace.empty()) fail("{} holds no jobs", source);
  return trace;
}

}  // namespace gpuq::replay
