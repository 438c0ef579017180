#pragma once

// Looks at this machine. This header is heavy, and its calls can hang: they belong in the probe's process.

#include <optional>
#include <vector>

#include "machine/nvml_card.h"
#include "machine/topology.h"

namespace gpuq {

// What never changes is read once, so that a later snapshot costs only a few driver calls for each card.
class Survey {
 public:
  Survey();

  const Machine& without_gpus() const { return host_; }

  // Trouble with the driver is in the answer, and the next call tries it again.
  Snapshot snapshot();

  // Whether the driver's library has changed on disk, so that only a new process sees what jobs will.
  bool outdated() const { return library_ && library_->replaced(); }

 private:
  int count_cards();
  Snapshot look_at_cards();
  nvml::Result meet_card(int index);

  Machine host_;
  std::optional<Topology> pci_;
  std::optional<nvml::Library> library_;
  bool started_ = false;
  std::vector<nvml::Card> cards_;
  std::vector<std::vector<Link>> links_;  // Empty when they have to be read.
};

}  // namespace gpuq
