#pragma once

#include <functional>
#include <optional>
#include <string>

#include "schedule/scheduler.h"
#include "store/store.h"

namespace gpuq::daemon {

// The unfinished jobs, in memory and in step with the store. Nothing may be done on the strength of a change
// until `commit` has returned.
class Queue {
 public:
  explicit Queue(const Path& database);

  const Jobs& waiting() const { return waiting_; }
  const Jobs& held() const { return held_; }
  const Jobs& running() const { return running_; }
  bool gpu_jobs_wait() const { return waiting_for_gpus_ > 0; }
  bool is_unfinished(JobId id) const;

  // Finished or not.
  std::optional<JobRecord> find(JobId id);

  JobId add(JobRecord job, const Payload& payload, const std::string& request_id);

  // The job must be unfinished.
  void change(JobId id, const std::function<void(JobRecord&)>& edit);

  void commit() { store_.commit(); }

  // Back to the last commit.
  void roll_back();

  Store& store() { return store_; }

 private:
  void load();
  void file(JobRecord job);
  JobRecord take(JobId id);

  Store store_;
  Jobs waiting_;
  Jobs held_;
  Jobs running_;
  int waiting_for_gpus_ = 0;
};

}  // namespace gpuq::daemon
