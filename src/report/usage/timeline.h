#pragma once

#include <string>
#include <vector>

#include "report/period.h"
#include "report/usage/tally.h"

namespace gpuq::report {

// A time for which one user held a card: one run, or several short ones and the gaps between them.
struct Holding {
  Period period{};
  std::string user{};
  std::string job{};   // Its label; empty for several.
  std::string name{};  // Empty if they have several.
  Tally tally{};

  // The share of its period in which the card was held.
  double density() const { return period.hours() > 0 ? tally.gpu_hours / period.hours() : 1; }
};

// Who held one card. It is exact up to `most` runs. Past that, a user's short runs that lie close together
// are joined, so its size does not depend on the number of jobs.
class Timeline {
 public:
  static constexpr std::size_t most = 1000;

  void add(Holding holding);

  // By start.
  std::vector<Holding> holdings() const;

 private:
  void join_short_holdings();

  std::vector<Holding> holdings_;
  Milliseconds grain_{1};  // What counts as short, and as close.
};

}  // namespace gpuq::report
