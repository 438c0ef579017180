#pragma once

// Starting a program the right way for the cards and CPUs at hand, in three stages.

#include <optional>

#include "launch/grant.h"
#include "launch/terms.h"
#include "md/launch_plan.h"

namespace gpuq::launch {

struct Wishes {
  std::optional<int> gpus{};
  std::optional<int> ranks{};
  int gpus_to_lease = 1;     // Without `gpus`, the most to lease for a program that can use them.
  bool asks_scripts = true;  // Whether a script in a program's place may be run to learn its build.
  bool dry_run = false;      // The program need not exist, and no card is taken.
};

// Finds the program behind any launcher of the user's, and learns its build and its input.
md::Subject examine(const Words& command, const Wishes& wishes);

// Puts charmrun in front, if the build can use it and there is one beside the program or on PATH.
void put_under_charmrun(md::Subject& subject);

struct Launch {
  Grant grant{};
  md::Seat seat{};
  md::LaunchPlan plan{};  // With the grant's variables and warnings.
  bool speaks = true;     // Of ranks that would all say the same, only the first does.
};

// Finds or leases the cards, which may mean waiting, and plans the run.
Launch prepare(const md::Subject& subject, const Wishes& wishes);

// "2,3", as nvidia-smi numbers them.
std::string card_names(const Launch& launch);

// The program takes this process's place, so its signals and its exit status are the caller's.
[[noreturn]] void become(const Launch& launch);

}  // namespace gpuq::launch
