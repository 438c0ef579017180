#include "tune/statistics.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace gpuq::tune {
namespace {

constexpr double assumed_noise = 0.10;
constexpr double least_noise = 0.01;  // Short runs that agree better than this do not foretell long ones.

// The 99th percentile of Student's t, from two degrees of freedom on.
double critical_t(int freedom) {
  constexpr std::array few{6.965, 4.541, 3.747, 3.365, 3.143, 2.998, 2.896, 2.821, 2.764};
  constexpr double normal = 2.326;
  if (freedom < 2) return normal;
  return freedom - 2 < std::ssize(few) ? few.at(freedom - 2) : normal + 4.4 / freedom;
}

double relative_spread(const Candidate& candidate) {
  return spread_of(candidate.speeds).value_or(0) / mean_of(candidate.speeds);
}

}  // namespace

double mean_of(const std::vector<double>& speeds) {
  return std::accumulate(speeds.begin(), speeds.end(), 0.0) / static_cast<double>(speeds.size());
}

std::optional<double> spread_of(const std::vector<double>& speeds) {
  if (speeds.size() < 2) return std::nullopt;
  const double mean = mean_of(speeds);
  double squares = 0;
  for (const double speed : speeds) squares += (speed - mean) * (speed - mean);
  return std::sqrt(squares / static_cast<double>(speeds.size() - 1));
}

Noise::Noise(const std::vector<Candidate>& candidates) {
  double squares = 0;
  for (const auto& candidate : candidates) {
    if (!candidate.counts()) continue;
    const int repeats = static_cast<int>(candidate.speeds.size()) - 1;
    freedom_ += repeats;
    squares += repeats * std::pow(relative_spread(candidate), 2);
  }
  share_ = std::max(std::sqrt(squares / std::max(freedom_, 1)), is_measured() ? least_noise : assumed_noise);
}

// One that varies more than the rest does not borrow their steadiness.
double Noise::variance_of_mean(const Candidate& candidate) const {
  return std::pow(std::max(share_, relative_spread(candidate)), 2) /
         static_cast<double>(candidate.speeds.size());
}

bool Noise::is_clearly_faster(const Candidate& one, const Candidate& other) const {
  const double gap = std::log(mean_of(one.speeds) / mean_of(other.speeds));
  return gap > critical_t(freedom_) * std::sqrt(variance_of_mean(one) + variance_of_mean(other));
}

std::optional<std::size_t> leader_for(Goal goal, const std::vector<Candidate>& candidates) {
  std::optional<std::size_t> leader;
  for (std::size_t at = 0; at < candidates.size(); ++at) {
    const auto& candidate = candidates[at];
    if (!candidate.counts() || !competes_for(goal, candidate)) continue;
    if (!leader || mean_of(candidate.speeds) > mean_of(candidates[*leader].speeds)) leader = at;
  }
  return leader;
}

}  // namespace gpuq::tune
