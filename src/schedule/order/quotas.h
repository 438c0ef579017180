#pragma once

// The limits in the settings, and how much of each the running jobs have taken.

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/settings.h"
#include "schedule/order/line.h"

namespace gpuq {

// GPUs are counted in parts of a card, so that three thirds fit a limit of one exactly.
struct Amount {
  std::int64_t of(LimitKind::Measure measure) const;

  std::int64_t card_parts = 0;
  int cores = 0;
  int jobs = 0;
};

// The jobs that share a set of limits. A user's or a queue's name is empty where the scope has no use for it.
struct Sharers {
  Sharers(LimitKind::Scope whose, const std::string& user_name, const std::string& queue_name);
  auto operator<=>(const Sharers&) const = default;

  LimitKind::Scope scope;
  std::string user;
  std::string queue;
};

// A limit that keeps a job from starting.
struct Overdraft {
  bool is_for_good() const { return wanted > limit; }

  Sharers sharers;
  LimitKind::Measure measure;
  std::int64_t limit;  // These three are in the units of an Amount.
  std::int64_t taken;
  std::int64_t wanted;
  std::optional<JobId>
      behind{};  // There is room for the job, but this one has waited for more, and is first.
};

class Quotas {
 public:
  explicit Quotas(const Settings& settings) : settings_(&settings) {}

  Limits limits_of(const Sharers& sharers) const;
  Amount taken_by(const Sharers& sharers) const;
  void take(const WaitingLine::Lane& lane, Amount amount);

  // One that it can never meet, if there is any; otherwise the narrowest.
  std::optional<Overdraft> overdraft(const WaitingLine::Lane& lane, Amount amount) const;

  // What is left of that limit goes to no other job, or a stream of small ones would starve a large one.
  void keep_for(JobId job, const Overdraft& overdraft);
  void keep_nothing() { kept_.clear(); }

 private:
  const Settings* settings_;
  std::map<Sharers, Amount> taken_;
  std::map<std::pair<Sharers, LimitKind::Measure>, JobId> kept_;
};

// From the narrowest to the widest.
std::vector<Sharers> sharers_in(const WaitingLine::Lane& lane);

// Null if no such queue is configured.
const QueueRules* find_queue(const Settings& settings, const std::string& name);

}  // namespace gpuq
