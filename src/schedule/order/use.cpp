#include "schedule/order/use.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace gpuq {
namespace {

using FractionalHours = std::chrono::duration<double, std::ratio<3600>>;

// So that a flood of very short jobs is not free.
constexpr std::chrono::minutes least_run{1};

// A clock that was set back fades nothing.
double part_left(Milliseconds after, Seconds half_life) {
  return std::exp2(-FractionalHours(std::max(after, Milliseconds(0))) / half_life);
}

}  // namespace

double faded_hours(double cards, Time started, Time now, Seconds half_life) {
  const double mean_life = FractionalHours(half_life).count() / std::numbers::ln2;
  return cards * mean_life * (1 - part_left(now - started, half_life));
}

double PastUse::hours_at(Time now, Seconds half_life) const {
  return gpu_hours * part_left(now - as_of, half_life);
}

void PastUse::add(double cards, Time started, Time ended, Seconds half_life) {
  const PastUse run{faded_hours(cards, std::min(started, ended - least_run), ended, half_life), ended};
  const auto latest = std::max(as_of, ended);
  *this = {hours_at(latest, half_life) + run.hours_at(latest, half_life), latest};
}

}  // namespace gpuq
