#pragma once

// Which real cards Slurm has given a job on this node, and what they are good for. Pure.

#include "job/request.h"
#include "machine/machine.h"
#include "node/slurm_job.h"

namespace gpuq::node {

struct CardCheck {
  Words devices{};           // For CUDA_VISIBLE_DEVICES.
  std::vector<Gpu> cards{};  // In that order; empty unless the machine shows them all.
  std::optional<LinkClass> link{};
  std::string account{};  // For the head of the job's output. Empty for a job without cards.
  Words warnings{};       // Of whatever falls short of the request.
};

// Behind Slurm's device fence, `machine` has only the job's own cards, numbered from 0.
CardCheck check_cards(const SlurmJob& job, const Request& request, const Machine& machine);

}  // namespace gpuq::node
