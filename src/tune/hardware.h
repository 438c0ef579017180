#pragma once

// What one job could have of the machine, or of one of a cluster's nodes.

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "backend/backend.h"
#include "backend/cluster.h"
#include "tune/tuning.h"

namespace gpuq::tune {

struct Hardware {
  int gpus = 0;                // All of one type.
  int cores = 1;               // For a job with those cards.
  int cores_without_gpus = 1;  // Zero if the queue takes no such job.
  int threads_per_core = 1;
  std::map<int, bool> p2p{};  // For each count of cards, whether so many can be linked. Empty if unknown.
  bool simulated = false;
  std::string gpu_type{};  // What a job must ask for to get these cards; empty if there are no others.
  std::optional<Seconds> time_limit{};
  std::string description{};  // Of all that is installed, so it does not change with a drain or a limit.
  Words notes{};
};

// Each fails if there is no such queue, or it has no card of the type.
Hardware hardware_of(const MachineUse& use, const Venue& venue, int real_cpus);
Hardware hardware_of(const ClusterUse& cluster, const Venue& venue);
Hardware survey_hardware(Backend& backend, const Venue& venue);

// Cuts it down to the largest jobs that the queue would accept. `submit_dry` throws a refusal, which is
// passed on if even the smallest job gets one.
void fit_to_limits(Hardware& hardware, const std::function<void(const Layout&)>& submit_dry);

}  // namespace gpuq::tune
