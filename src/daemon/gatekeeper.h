#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "daemon/queue.h"

namespace gpuq::daemon {

// Keeps the queue's gates right. It judges a job again only when something that the job waits for has
// changed, so a long chain of dependencies costs nothing while it waits.
class Gatekeeper {
 public:
  explicit Gatekeeper(Queue& queue) : queue_(queue) {}

  // Whether any gate was opened or closed.
  bool review(Time now);

  // When time alone could open a gate.
  std::optional<Time> next_alarm() const;

 private:
  std::set<JobId> take_due(Time now);
  bool review(JobId id, Time now);
  bool offer_place(JobId array, Time now);

  Queue& queue_;
  // Each entry is used once. One whose job has moved on meanwhile does no harm.
  std::map<JobId, std::set<JobId>> watchers_of_job_;
  std::map<std::string, std::set<JobId>> watchers_of_name_;
  std::map<JobId, std::set<JobId>> throttled_;  // By array. Only the first is woken.
  std::set<JobId> changed_arrays_;
  std::set<std::pair<Time, JobId>> alarms_;
};

}  // namespace gpuq::daemon
