#pragma once

// Taking cards where no scheduler gives any out.

#include "launch/grant.h"

namespace gpuq::launch {

struct LeaseRequest {
  int cards = 1;
  bool needs_gpus = true;  // Otherwise a machine without any grants none, and says why in a warning.
  bool dry_run = false;    // It only says which it would take, and does not wait.
};

// Leases the best-linked of the free cards, all or none. While too few are free it waits, and says so on
// standard error. Fails if the machine has too few.
Grant lease_cards(const LeaseRequest& request);

// For a process that is about to become another program: the leases then last exactly until that exits, even
// if it closes its descriptors or leaves a daemon behind.
void hold_until_exit(const std::vector<os::Fd>& leases);

}  // namespace gpuq::launch
