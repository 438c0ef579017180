#include "report/html/axes.h"

#include <fmt/chrono.h>

#include <array>
#include <cmath>

#include "os/local_time.h"
#include "syntax/amounts.h"

namespace gpuq::html {
namespace {

using namespace std::chrono_literals;

Milliseconds round_step(Milliseconds span, int most_ticks) {
  constexpr auto steps = std::to_array<Seconds>({1s,    2s,    5s, 10s, 15s, 30s, 1min, 2min, 5min, 10min,
                                                 15min, 30min, 1h, 2h,  3h,  6h,  12h,  24h,  48h,  168h});
  for (const auto step : steps) {
    if (step * most_ticks >= span) return step;
  }
  return steps.back() * (span / most_ticks / steps.back() + 1);
}

std::string clock_label(Time time, Milliseconds step, Milliseconds span) {
  // Noon has the right date even if the clocks have changed since the period began.
  const auto local = os::local_time(step >= 24h ? time + 12h : time);
  if (span > std::chrono::years(1)) return fmt::format("{:%F}", local);
  if (step >= 24h || (step >= 1min && local.tm_hour == 0 && local.tm_min == 0))
    return fmt::format("{} {:%b}", local.tm_mday, local);
  return step >= 1min ? fmt::format("{:%R}", local) : fmt::format("{:%T}", local);
}

}  // namespace

Scale::Scale(double most) {
  constexpr int most_steps = 4;
  if (!std::isnormal(most) || most < 0) most = 1;
  const double power = std::pow(10, std::floor(std::log10(most / most_steps)));
  double step = 10 * power;
  for (const double factor : {5.0, 2.5, 2.0, 1.0}) {
    if (factor * power * most_steps >= most) step = factor * power;
  }
  const int steps = static_cast<int>(std::ceil(most / step - 1e-9));
  top = step * steps;
  for (int at = 0; at <= steps; ++at) ticks.push_back({step * at / top, fmt::format("{:g}", step * at)});
}

std::vector<Tick> elapsed_ticks(report::Period period) {
  const auto step = round_step(period.length(), 7);
  std::vector<Tick> ticks{{0, "0"}};
  for (auto time = period.from + step; time <= period.to; time += step)
    ticks.push_back({period.share_before(time), format_duration(time - period.from)});
  return ticks;
}

std::vector<Tick> clock_ticks(report::Period period) {
  const auto step = round_step(period.length(), 9);
  const auto past_round =
      (period.from.time_since_epoch() + Seconds(os::local_time(period.from).tm_gmtoff)) % step;
  std::vector<Tick> ticks;
  for (auto time = period.from - past_round; time <= period.to; time += step) {
    if (time >= period.from)
      ticks.push_back({period.share_before(time), clock_label(time, step, period.length())});
  }
  return ticks;
}

// A narrow screen hides the minor ones.
Markup tick_labels(const std::vector<Tick>& ticks, std::string_view y) {
  Markup labels;
  for (std::size_t at = 0; at < ticks.size(); ++at) {
    labels += {R"(<text class="{}" x="{:.2f}%" y="{}" dy="16" text-anchor="middle">{}</text>)",
               at % 3 == 0 ? "major" : "minor", 100 * ticks[at].place, y, ticks[at].label};
  }
  return labels;
}

Markup tick_lines(const std::vector<Tick>& ticks) {
  Markup lines;
  for (const auto& tick : ticks)
    lines += {R"(<line class="grid" x1="{0:.2f}%" x2="{0:.2f}%" y2="100%"/>)", 100 * tick.place};
  return lines;
}

}  // namespace gpuq::html
