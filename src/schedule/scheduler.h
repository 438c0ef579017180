#pragma once

// Deciding what starts next. Nothing in this folder does I/O or reads a clock.

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "job/record.h"
#include "job/reserve_rules.h"
#include "machine/machine.h"
#include "schedule/order/turns.h"

namespace gpuq {

using Jobs = std::map<JobId, JobRecord>;

// The settings that bear on a plan.
struct Policy {
  Seconds links_wait{};
  Seconds kill_wait{};
  ReserveRules reserve{};
};

// Ranks shift while a large job gathers what it needs. Once it has been overtaken, it goes first until it
// starts.
struct Promise {
  JobId job{};
  bool is_due = false;

  bool operator==(const Promise&) const = default;
};

struct Situation {
  WalkLine line;
  std::function<const JobRecord&(JobId)> waiting;  // A job that the walk gave. Good until the next call.
  const Jobs& running;  // Their cards are known by UUID, and may since have left the machine.
  // Cards that no job may be given, by index, each with words that follow "GPU 2 ":
  // "is in use by pid 4242 (python), outside the queue".
  std::map<int, std::string> unavailable{};
  Time now{};
  Policy policy{};
  std::optional<Promise> promise{};  // The last plan's.
  std::map<int, std::string>
      unshareable{};  // Like `unavailable`, but only for jobs with a fraction of a card.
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
  std::optional<Promise> promise{};       // For the next situation, even if only some starts are made.
  bool awaits_shareable_card = false;     // A job was passed over for the compute mode of the cards.
};

// Why the jobs in the line do not start.
struct Reasons {
  std::map<JobId, WaitReason> examined{};
  WaitReason other_gpu_jobs{};
  WaitReason other_cpu_jobs{};

  const WaitReason& of_other(bool wants_gpus) const { return wants_gpus ? other_gpu_jobs : other_cpu_jobs; }
  const WaitReason& of(const JobRecord& job) const;
};

class Placer;

// Backfill with reservations, for one machine. docs/scheduling.md has the rules. No call costs more for a
// longer queue.
class Scheduler {
 public:
  explicit Scheduler(Machine machine);

  // Why the request could not run even on the empty machine with every card well, if it could not.
  std::optional<Misfit> misfit(const Request& request,
                               const std::map<int, std::string>& unshareable = {}) const;

  Plan plan(const Situation& situation) const;
  Reasons explain(const Situation& situation) const;

 private:
  std::shared_ptr<const Placer> placer_;
};

}  // namespace gpuq
