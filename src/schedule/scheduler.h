#pragma once

// Deciding what starts next. Nothing in this folder does I/O or reads a clock.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "job/record.h"
#include "machine/machine.h"

namespace gpuq {

using Jobs = std::map<JobId, JobRecord>;

struct Situation {
  const Jobs& waiting;  // Held jobs are not among them.
  const Jobs& running;  // Their cards are known by UUID, and may since have left the machine.
  // Cards that no job holds and none may be given, by index, each with words that follow "GPU 2 ":
  // "is in use by pid 4242 (python), outside the queue".
  std::map<int, std::string> unavailable{};
  Time now{};
  Seconds links_wait{};
};

struct Start {
  JobId job{};
  Allocation allocation{};
  std::vector<std::string> notices{};  // How it falls short: weaker links, distant cores, skipped cards.
};

struct Plan {
  std::vector<Start> starts{};
  std::vector<JobId> began_links_wait{};  // Their `links_wait_began` is to be set to now.
  std::optional<Time> reconsider_at{};    // When time alone would change the plan.
};

// A queue policy for one machine.
class Scheduler {
 public:
  virtual ~Scheduler() = default;

  // Why the request could not run even on the empty machine with every card well, if it could not.
  virtual std::optional<Misfit> misfit(const Request& request) const = 0;

  virtual Plan plan(const Situation& situation) const = 0;

  // Why each of `jobs`, all of them waiting, does not start. It costs one plan, however many are asked for.
  virtual std::map<JobId, WaitReason> explain(const Situation& situation,
                                              const std::vector<JobId>& jobs) const = 0;
};

std::unique_ptr<Scheduler> first_come_first_served(Machine machine);

}  // namespace gpuq
