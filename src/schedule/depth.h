#pragma once

#include <map>
#include <string>
#include <tuple>

#include "job/record.h"
#include "schedule/order/turns.h"

namespace gpuq {

// How many jobs that cannot start a pass looks past. Jobs with GPUs and jobs without are counted apart, so
// that neither kind hides the other, and no user's flood takes the whole count.
inline constexpr int depth_of_lane = 100;
inline constexpr int depth_of_kind = 300;

// Cuts a walk short.
class Depth {
 public:
  // `job` is the one that the walk has just given.
  void pass_over(const JobRecord& job, Turns& turns);

 private:
  std::map<std::tuple<std::string, std::string, bool>, int> in_lane_;
  int with_gpus_ = 0;
  int without_gpus_ = 0;
};

}  // namespace gpuq
