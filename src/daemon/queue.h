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

// The unfinished jobs, in memory and in step with the store. Nothing may be done on the strength of a change
// until `commit` has returned.
class Queue {
 public:
  explicit Queue(const Path& database);

  // A waiting job with a dependency, a start time or a throttle is gated until `set_gate` opens its gate.
  const Jobs& ready() const { return ready_; }
  const Jobs& gated() const { return gated_; }
  const Jobs& held() const { return held_; }
  const Jobs& running() const { return running_; }
  const Line& line() const { return line_; }
  bool gpu_jobs_wait() const { return ready_for_gpus_ > 0; }

  // Null if it has finished. The pointers last until the next change.
  const JobRecord* unfinished(JobId id) const;
  std::vector<const JobRecord*> unfinished_parts(const JobRef& meant) const;
  std::optional<JobId> namesake_before(const JobRecord& job) const;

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
  // What has been added, changed or loaded since the last call.
  std::vector<Change> take_changes() { return std::exchange(changes_, {}); }

  // A change in the state of a job that wants mail.
  struct Milestone {
    JobRecord job;
    JobState before;
    bool was_last;  // Nothing else of its array is unfinished.
  };
  std::vector<Milestone> take_milestones() { return std::exchange(milestones_, {}); }

  void commit() { store_.commit(); }

  // Back to the last commit.
  void roll_back();

  Store& store() { return store_; }

 private:
  void load();
  void note(const JobRecord& job);
  void file(JobRecord job, bool gate_is_open = false);
  JobRecord take(JobId id);

  Store store_;
  Jobs ready_;
  Jobs gated_;
  Jobs held_;
  Jobs running_;
  Line line_;
  std::set<std::pair<JobId, JobId>> by_array_;
  std::set<std::pair<std::string, JobId>> by_name_;
  int ready_for_gpus_ = 0;
  std::vector<Change> changes_;
  std::vector<Milestone> milestones_;
};

bool has_gate(const JobRecord& job);

}  // namespace gpuq::daemon
