#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "schedule/order/line.h"
#include "schedule/scheduler.h"
#include "store/store.h"

namespace gpuq::daemon {

// Jobs that share one, and that are too far back for a plan to examine, wait for the same reason.
using Likeness = std::uint64_t;
Likeness likeness_of(const JobRecord& job);

// The unfinished jobs, in step with the store. Of one that has not started, only its place in a few indexes
// stays in memory, and its record is read when it is needed. Nothing may be done on the strength of a change
// until `commit` has returned.
class Queue {
 public:
  explicit Queue(const Path& database);

  const Jobs& running() const { return running_; }
  const WaitingLine& line() const { return line_; }
  const std::set<JobId>& tethered() const { return tethered_; }
  std::size_t waiting_count() const { return waiting_.size(); }  // With the held ones.
  bool gpu_jobs_wait() const { return ready_for_gpus_ > 0; }

  // A waiting job with a dependency, a start time or a throttle is not ready until `set_gate` opens its gate.
  bool is_ready(JobId id) const { return likeness_if_ready(id).has_value(); }
  std::optional<Likeness> likeness_if_ready(JobId id) const;

  // Null if it has finished. The pointers last until that job changes, or until `shed`.
  const JobRecord* unfinished(JobId id) const;
  std::vector<const JobRecord*> unfinished_parts(const JobRef& meant) const;
  bool has_unfinished_parts(const JobRef& meant) const;
  std::optional<JobId> namesake_before(const JobRecord& job) const;  // Among its user's jobs.

  // Forgets the records that were read, if they are many. Call it between the steps of a long walk.
  void shed();

  // Finished or not.
  std::optional<JobRecord> find(JobId id);
  std::vector<JobRecord> parts(const JobRef& meant);

  JobId add(JobRecord job, const Payload& payload, const std::string& request_id);
  // This closes the job's gate, until the gatekeeper has reviewed it.
  void change(JobId id, const std::function<void(JobRecord&)>& edit);

  // The id of a record that stands for just those of this one's tasks: a new one, unless they are all.
  JobId single_out(JobId id, const Indices& tasks);

  // False if it was so already.
  bool set_gate(JobId id, bool open);

  struct Change {
    JobId id;
    JobId array;  // Or else the job's own id again.
    std::string name;
  };
  // What has been added or changed, or loaded with a gate, since the last call.
  std::vector<Change> take_changes() { return std::exchange(changes_, {}); }

  // A change in the state of a job that wants mail.
  struct Milestone {
    JobRecord job;
    JobState before;
    bool was_last;  // Nothing else of its array is unfinished.
  };
  std::vector<Milestone> take_milestones() { return std::exchange(milestones_, {}); }

  void commit();

  // Back to the last commit.
  void roll_back();

  Store& store() { return store_; }

 private:
  void load();
  void note(const JobRecord& job);
  void index(const JobRecord& job, bool gate_is_open);
  void file(JobRecord job, bool gate_is_open = false);
  JobRecord take(JobId id);

  mutable Store store_;
  Jobs running_;
  std::map<JobId, std::optional<Likeness>> waiting_;  // Only those that are ready have one.
  mutable Jobs read_;                                 // Some of their records.
  std::set<JobId> tethered_;
  WaitingLine line_;
  std::set<std::pair<JobId, JobId>> by_array_;
  std::set<std::pair<std::string, JobId>> by_name_;  // Each after its user's.
  int ready_for_gpus_ = 0;
  std::vector<Change> changes_;
  std::vector<Milestone> milestones_;
};

bool has_gate(const JobRecord& job);

}  // namespace gpuq::daemon
