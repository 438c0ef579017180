#include "report/figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace gpuq::report {

std::string format_count(std::int64_t count) {
  return fmt::format("{}", fmt::group_digits(count));
}

std::string format_figure(double value) {
  if (std::abs(value) >= 1e15) return fmt::format("{:.3g}", value);
  if (std::abs(value) >= 99.95 || value == 0) return format_count(std::llround(value));
  const int decimals = std::min(2 - static_cast<int>(std::floor(std::log10(std::abs(value)))), 9);
  auto text = fmt::format("{:.{}f}", value, decimals);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string format_share(double share) {
  if (share > 0 && share <= 0.005) return "<1%";
  return fmt::format("{:.0f}%", share < 1 ? std::min(share * 100, 99.0) : share * 100);
}

std::string format_energy(double joules) {
  const double watt_hours = joules / 3600;
  return watt_hours < 999.5 ? format_figure(watt_hours) + " Wh" : format_figure(watt_hours / 1000) + " kWh";
}

}  // namespace gpuq::report
