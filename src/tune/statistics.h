#pragma once

// Telling real differences in speed from noise. Noise is taken to be a share of the speed.

#include <optional>
#include <vector>

#include "tune/tuning.h"

namespace gpuq::tune {

double mean_of(const std::vector<double>& speeds);

// The standard deviation. Absent for a single figure.
std::optional<double> spread_of(const std::vector<double>& speeds);

// A few repeats of one candidate say little about its noise, so those of all candidates are pooled.
class Noise {
 public:
  explicit Noise(const std::vector<Candidate>& candidates);

  // Otherwise too little was repeated, and the noise is assumed.
  bool is_measured() const { return freedom_ >= 2; }
  double share() const { return share_; }

  // By Student's t. Of two equal candidates, a given one passes once in a hundred times.
  bool is_clearly_faster(const Candidate& one, const Candidate& other) const;

 private:
  double variance_of_mean(const Candidate& candidate) const;

  int freedom_ = 0;
  double share_ = 0;
};

// The candidate with the highest mean, of those that count.
std::optional<std::size_t> leader_for(Goal goal, const std::vector<Candidate>& candidates);

}  // namespace gpuq::tune
