#pragma once

#include <string>
#include <vector>

#include "report/html/markup.h"
#include "report/period.h"

namespace gpuq::html {

struct Tick {
  double place = 0;  // From 0 to 1 along the axis.
  std::string label{};
};

// From zero to a round number that is at least `most`.
struct Scale {
  explicit Scale(double most);

  double top = 1;
  std::vector<Tick> ticks{};
};

// Round times since the period's start: "0", "30m", "1h".
std::vector<Tick> elapsed_ticks(report::Period period);

// Round local times, or dates.
std::vector<Tick> clock_ticks(report::Period period);

// For an axis that runs across: its labels, hanging from `y`, and its lines from top to bottom.
Markup tick_labels(const std::vector<Tick>& ticks, std::string_view y);
Markup tick_lines(const std::vector<Tick>& ticks);

}  // namespace gpuq::html
