#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "machine/machine.h"
#include "schedule/order/quotas.h"
#include "schedule/order/turns.h"
#include "schedule/order/use.h"

namespace gpuq {

// Counts a job's cards and cores the same way whether it waits, runs or has ended.
class Tariff {
 public:
  explicit Tariff(const Machine& machine);

  Amount amount(Claimed claimed) const;

  // A job with every core leaves no card to others, so it counts as all of them. Any other job without GPUs
  // counts as its share of one.
  double cards(Claimed claimed) const;

 private:
  int cards_;
  int cores_;
  int cpus_ = 0;
  int threads_per_core_ = 1;
};

// Where every user stands at one moment. It costs a look at each running job, and none at those that wait.
// What it is given must outlive it.
class Standing {
 public:
  Standing(const Settings& settings, const Machine& machine, const UseLedger& ledger,
           const std::map<JobId, JobRecord>& running, Time now);

  Rank rank(const JobRecord& job) const;

  // This knows of the jobs that the latest walk found waiting for a limit.
  std::optional<Overdraft> overdraft(const JobRecord& job) const;

  Shares shares(const WaitingLine& line) const;

  // `find` gives an unfinished job, or null. Nothing may enter or leave the line during the walk.
  using FindJob = std::function<const JobRecord*(JobId)>;
  std::unique_ptr<Turns> walk(const WaitingLine& line, FindJob find);

 private:
  class Walk;

  double gpu_hours(const std::string& user) const;
  int priority_of(const std::string& queue) const;

  const Settings* settings_;
  const UseLedger* ledger_;
  Tariff tariff_;
  Time now_;
  std::map<std::string, double> running_hours_;  // By user.
  Quotas quotas_;
  Quotas as_walked_;  // Those, and what is kept for waiting jobs.
};

// Adds a run that has ended to its user's account, and gives that.
const PastUse& charge_run(UseLedger& ledger, const JobRecord& job, Time ended, const Machine& machine,
                          const FairShare& rules);

}  // namespace gpuq
