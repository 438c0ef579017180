#include "cli/top/load_trail.h"

#include <array>
#include <cmath>

namespace gpuq::cli {

void LoadTrail::add(report::Period period, std::optional<double> percent) {
  if (percent) readings_.push_back({period, std::clamp(*percent, 0.0, 100.0)});
  while (!readings_.empty() && readings_.front().period.to < period.to - 2 * span) readings_.pop_front();
}

std::string LoadTrail::draw(Time now, int width, bool unicode) const {
  constexpr std::array blocks{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr std::array letters{"_", ".", ":", "-", "=", "+", "*", "#"};
  // The parts are fixed in time, so that the bars move along instead of shimmering.
  const auto step = Milliseconds(span) / width;
  const Time end = now - (now.time_since_epoch() - Milliseconds(1)) % step - Milliseconds(1) + step;
  std::string bars;
  for (auto from = end - step * width; from < end; from += step) {
    double hours = 0;
    double weighted = 0;
    for (const auto& [period, percent] : readings_) {
      const double inside = overlap(period, {from, from + step}).hours();
      hours += inside;
      weighted += inside * percent;
    }
    bars += hours > 0 ? (unicode ? blocks : letters).at(std::lround(weighted / hours * 7 / 100)) : " ";
  }
  return bars;
}

}  // namespace gpuq::cli
