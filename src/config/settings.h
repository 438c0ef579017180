#pragma once

#include <map>
#include <vector>

#include "config/lsf_settings.h"
#include "config/slurm_settings.h"
#include "job/idle_rules.h"
#include "job/queue_rules.h"
#include "job/reserve_rules.h"
#include "os/file.h"

namespace gpuq {

// The keys of gpuq.toml, with their defaults. docs/configuration.md explains them.
struct Settings {
  std::optional<BackendKind> backend{};  // If absent, it goes by what the host runs.
  SlurmSettings slurm{};
  bool bind = true;
  std::optional<std::vector<std::string>> fences{};  // Absent for those that suit the kind of queue.
  Seconds links_wait = std::chrono::hours(6);
  ReserveRules reserve{};
  int shards_per_gpu = 12;
  Seconds kill_wait{30};
  std::vector<Path> scratch{};
  Seconds scratch_keep = std::chrono::days(14);
  Path lease_folder{};
  std::vector<std::string> mail_command{};
  std::vector<std::string> notify_command{};
  IdleRules idle{};
  Seconds sample_interval{10};
  Seconds history_keep = std::chrono::days(365);
  Seconds record_keep = std::chrono::days(1825);
  std::vector<QueueRules> queues{};   // If there are any, exactly one is the default.
  std::vector<std::string> admins{};  // Of a shared queue, besides root: users, and groups after "@".
  FairShare fair_share{};
  Limits user_limits{.waiting_jobs = 200'000};
  std::map<std::string, Limits> users{};  // In place of `user_limits`, for those named.
  LsfSettings lsf{};
};

// The defaults if there is no such file.
Settings read_settings(const Path& file);

}  // namespace gpuq
