#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/instance.h"
#include "config/settings.h"
#include "daemon/queue.h"
#include "os/poller.h"
#include "supervisor/attempt.h"
#include "supervisor/nursery.h"

namespace gpuq::daemon {

struct Launch {
  JobId job{};
  std::string visible_devices{};
  std::vector<os::Fd> leases{};
  bool machine_has_real_cards = false;
  FenceOrders fences{};
};

// The daemon's side of each running job. All that it knows comes from the committed queue and the attempt
// folders, so a daemon that has just started takes the same path as one that launched the job itself.
class Supervisors {
 public:
  Supervisors(const Instance& instance, Queue& queue, const Settings& settings);

  // Only after a commit.
  void launch(const Launch& launch);

  // Only after a commit: passes on changes to running jobs, and clears away the attempts of jobs that no
  // longer run.
  void follow_queue();

  // Clearing away is put off while jobs keep starting. This does it all now.
  void remove_spent_attempts() { remove_spent_attempts(spent_.size()); }

  // The attempts that are over, for as long as the queue shows their jobs as running.
  std::map<JobId, AttemptResult> results();

  void signal(JobId running_job, JobSignal signal);

  // Adds what only its attempt folder knows: its scratch folders and its steps.
  void complete_record(JobRecord& running_job) const;

  std::optional<JobSummary> summary(JobId running_job) const;

  // As it is stored, of the run with that token. Empty if there is none.
  std::string history(const JobRecord& job, const std::string& token) const;

  void watch(os::Poller& poller);

  // When there could be more to do although no descriptor has stirred.
  std::optional<os::Instant> next_news() const;

 private:
  struct Contact {
    Attempt attempt;
    os::Fd control{};  // Connected while a supervisor has the job.
    std::optional<AttemptResult> result{};
    bool launched_here = false;
    bool inherited = false;
    std::string instructed{};
    bool has_been_told = false;
    os::Instant next_inquiry{};

    void tell(std::string_view instructions);
  };

  Attempt attempt_of(const JobRecord& job) const;
  Instance home_of(const JobRecord& job) const;
  Attempt job_side_of(const JobRecord& job) const;
  SamplingOrders sampling_of(const JobRecord& job, const Launch& launch) const;
  void tidy();
  void remove_spent_attempts(std::size_t most);
  void inquire(const JobRecord& job, Contact& contact);
  void spawn(Orders orders, const std::vector<os::Fd>& leases, Contact& contact);

  const Instance& instance_;
  Queue& queue_;
  const Settings& settings_;
  std::map<JobId, Contact> contacts_;
  std::map<JobId, Path> spent_;  // The folders of attempts that are over.
  bool has_just_launched_ = false;
  os::Instant tidy_at_{};
  Nursery nursery_;
};

}  // namespace gpuq::daemon
