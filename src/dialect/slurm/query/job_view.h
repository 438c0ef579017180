#pragma once

// A job in Slurm's terms, whichever dialect it came from. What gpuq does not know is absent.

#include "backend/backend.h"
#include "dialect/slurm/query/states.h"
#include "dialect/slurm/query/users.h"
#include "dialect/slurm/query/values.h"

namespace gpuq::slurm::query {

// The moment of a listing, and a way to other jobs, for the few fields that need them.
class Scene {
 public:
  explicit Scene(Backend& backend) : backend_(backend) {}

  const std::vector<JobRecord>& parts_of(const JobRef& job);

  const Time now = current_time();

 private:
  Backend& backend_;
  std::map<std::string, std::vector<JobRecord>> parts_;
};

// Slurm lists the batch script as a step.
inline constexpr int batch_step = -1;

class JobView {
 public:
  // With `task`, only that one of the record's tasks.
  JobView(const JobRecord& record, Scene& scene, std::optional<int> task = {})
      : record_(&record), scene_(&scene), task_(task) {}

  const JobRecord& record() const { return *record_; }
  const JobSpec& spec() const { return record_->spec; }
  const User& user() const { return user_named(record_->user); }
  std::string label(const std::string& key, std::string_view absent = "") const;

  std::string id() const;     // "7", "137_4" or "137_[3-6%2]".
  std::string tasks() const;  // "4" or "3-6%2"; empty outside an array.
  std::int64_t array_id() const;
  int first_task() const;  // 0 outside an array.

  // In the order of ids.
  std::int64_t place() const { return array_id() * (max_task_index + 1) + first_task(); }

  State state() const;
  bool is_pending() const { return state() == pending; }
  bool is_batch() const { return spec().tether.empty(); }
  double points() const;  // Of its rank; 0 unless it waits.
  std::int64_t priority() const;
  std::string dependency() const;  // The conditions that do not hold yet; empty if there are none.

  Time now() const { return scene_->now; }
  Time submitted() const;  // Or last requeued.
  std::optional<Time> eligible() const;
  std::optional<Time> started() const;  // For a job cancelled in the queue, when that was.
  std::optional<Time> ended() const;
  std::optional<Time> expected_start() const;
  std::optional<Time> expected_end() const;
  Seconds run_time() const;

  std::string node() const { return record_->allocation ? record_->host : ""; }
  Resources requested() const;
  Resources resources() const;  // What it was given, or else what it asks for.
  Bytes least_memory() const;   // For the node, or for each CPU if it was asked for so.
  int cpus_per_task() const;
  std::string gres(std::string_view per) const;  // "gres:gpu:2" if asked for per "node", "job" and so on.
  std::string memory_per_gpu() const;

  std::string command() const;
  std::string output_file() const;
  std::string error_file() const;
  std::string input_file() const;

  // The batch script first.
  std::vector<StepRecord> steps() const;
  // Of the step that ended worst.
  std::optional<Outcome> derived_outcome() const;

 private:
  std::string path_of(const std::string& pattern) const;

  const JobRecord* record_;
  Scene* scene_;
  std::optional<int> task_;
};

// "batch" or "0".
std::string step_name(const StepRecord& step);

// "CODE:SIGNAL".
std::string exit_text(const std::optional<Outcome>& outcome);

// Counts whole seconds as Slurm does, so that it agrees with the two time stamps.
Seconds seconds_between(Time start, Time end);

}  // namespace gpuq::slurm::query
