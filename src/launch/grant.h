#pragma once

// The cards and CPUs that this process may use, under gpuq, another scheduler or none.

#include <optional>
#include <vector>

#include "machine/machine.h"
#include "step/site.h"
#include "syntax/text.h"

namespace gpuq::launch {

struct Grant {
  // A card that a scheduler names and the driver does not show has no UUID, and may have -1 for a number.
  // The CPUs are those that the process may run on; an unbound job is entitled to fewer, as its Terms say.
  step::Resources resources{};
  // With some of a job's or a machine's cards and all of its CPUs, the CPUs that are those cards' share.
  std::optional<int> fair_cpus{};
  std::optional<LinkClass> link{};  // The weakest between its cards, if it has several and that is known.
  os::Environment variables{};      // What a program must be given to see exactly these cards.
  std::vector<os::Fd> leases{};     // Closed on exec.
  Words warnings{};
};

// A gpuq job's, step's or farm line's, or else what CUDA_VISIBLE_DEVICES names, which may be no card.
// Nothing where no one has decided: see leasing.h.
std::optional<Grant> given_grant();

// Keeps the first cards.
void narrow(Grant& grant, std::size_t cards);

// The weakest link, if there are several cards and the machine has them all.
std::optional<LinkClass> link_between(const std::vector<step::Card>& cards, const Machine& machine);

// GPUQ_CPUS, or this process's affinity.
std::vector<int> usable_cpus();

}  // namespace gpuq::launch
