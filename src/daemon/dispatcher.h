#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "backend/backend.h"
#include "config/settings.h"
#include "daemon/fences.h"
#include "daemon/gatekeeper.h"
#include "daemon/hardware.h"
#include "daemon/queue.h"
#include "daemon/supervisors.h"
#include "daemon/wait_reasons.h"
#include "supervisor/lease.h"

namespace gpuq::daemon {

// Puts the scheduler's plans to the test of the real cards, and marks the jobs that pass as running.
class Dispatcher {
 public:
  Dispatcher(const Instance& instance, Queue& queue, Gatekeeper& gatekeeper, const Fences& fences,
             const Settings& settings);

  const Machine& machine() const { return hardware_.machine(); }

  // The launches are for after the commit.
  std::vector<Launch> dispatch();

  std::optional<Misfit> misfit(const Request& request);
  WaitReasons reasons() const;
  std::optional<MachineUse> inspect(os::Instant asked);  // Nothing until the driver has answered.
  Shares shares() const;

  // Adds a running job's run to its user's GPU time.
  void charge(JobId job, Time ended);

  void watch(os::Poller& poller);

  // When `dispatch` could start something although nothing else has happened.
  std::optional<os::Instant> next_try() const;

 private:
  const JobRecord& as_its_queue_is_now(JobId id) const;
  Situation situation(Standing& standing) const;
  Plan make_plan() const;
  std::map<std::string, std::vector<CardSharer>> card_holders() const;
  std::string obstacle_on(const Gpu& gpu, bool is_shared) const;
  bool cards_are_worth_watching() const;
  void look(Milliseconds patience);
  void find_obstacles();
  os::Fd lease(const Gpu& gpu, bool is_shared);
  std::optional<Launch> lease_cards(const Start& start);
  bool follow(Plan plan, std::vector<Launch>& launches);
  JobId single_out_next_task(const JobRecord& array);
  std::string visible_devices(Start& start) const;

  Queue& queue_;
  Gatekeeper& gatekeeper_;
  const Fences& fences_;
  const Settings& settings_;
  QueueMark mark_;
  Hardware hardware_;
  Machine scheduled_machine_;
  std::optional<Scheduler> scheduler_;
  std::optional<Promise> promise_;
  mutable JobRecord adjusted_;
  std::map<int, std::string> obstacles_;
  bool awaits_shareable_card_ = false;
  os::Instant last_look_;
  std::optional<Time> reconsider_at_;
};

}  // namespace gpuq::daemon
