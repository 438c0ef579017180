#pragma once

#include <optional>
#include <string>
#include <vector>

#include "job/history.h"
#include "job/idle_rules.h"
#include "sample/card_account.h"
#include "sample/process_accounts.h"
#include "sample/series.h"

namespace gpuq::sample {

// Turns the observations of one run of a job into its history, in bounded memory.
class Recorder {
 public:
  Recorder(Time started, std::vector<std::string> gpu_uuids, IdleRules rules, int card_parts = 0);

  // Before anything is added. The time from the end of `earlier` to `seen` becomes a gap.
  void take_over(JobHistory earlier, const Observation& seen);

  void add(const Observation& seen);

  // After the job's last process has gone. The cards are not read then.
  void finish(const Observation& seen);

  const JobSummary& summary() const { return history_.summary; }
  JobHistory history() const;

  // For how long all of the job's cards have been idle. Nothing unless it has some, and they all are.
  std::optional<Milliseconds> wholly_idle_for() const;

 private:
  Sample account_for(const Observation& seen, std::vector<CardSample> cards);
  std::vector<md::Run> with_inherited(std::vector<md::Run> runs);
  void note_users_of(const CardReading& card, Time now);

  std::vector<std::string> gpu_uuids_;
  std::vector<CardAccount> cards_;
  ProcessAccounts processes_;
  Series series_;
  JobHistory history_;  // Without its samples and processes.
  std::vector<md::Run> inherited_runs_;
  double dropped_runs_ns_ = 0;
};

}  // namespace gpuq::sample
