#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "job/allocation.h"
#include "job/fairness.h"
#include "job/spec.h"
#include "job/summary.h"
#include "job/units.h"

namespace gpuq {

enum class JobState {
  Waiting,
  Held,
  Running,
  Completed,
  Failed,
  Cancelled,
  TimedOut,
  OutOfMemory,
  Interrupted,  // Its supervisor or the machine went down, so its exit status is not known.
};

std::string_view name_of(JobState state);
std::optional<JobState> job_state_named(std::string_view name);
bool is_finished(JobState state);

// How a job ended. Whatever was not observed is absent, never zero.
struct Outcome {
  JobState state = JobState::Interrupted;
  Time ended{};
  std::optional<int> exit_code{};
  std::optional<int> signal{};
  std::string cause{};  // In words, where the state and the code do not tell it all.
  std::optional<Milliseconds> cpu_time{};
  std::optional<Bytes> peak_memory{};  // Of its largest process.
  bool continues = false;              // Only a segment has ended: the job's next run takes up its work.
};

// Why a job has not started.
struct WaitReason {
  enum class Kind {
    Held,
    Turn,         // An earlier job goes first.
    Resources,    // Running jobs hold the GPUs, cores or memory that it needs.
    Links,        // Enough cards are free, but better-linked ones are worth waiting for.
    Unavailable,  // It needs cards that are lost, or in use outside the queue.
    Paused,       // Nothing can start: the queue cannot save its state, or make a scratch folder.
    Dependency,
    Hopeless,  // Its dependencies can no longer be met.
    Begin,     // Its time has not come.
    Throttle,  // Enough of its array's tasks are running.
    Limit,     // Its user or its queue has all that is allowed.
    Drained,   // The machine is, or cards that it needs are.
  };

  Kind kind = Kind::Turn;
  std::string summary{};      // A few words, for a table: "linked GPUs".
  std::string explanation{};  // Whole sentences, with what the user could change.
  std::vector<JobId> blockers{};
  std::optional<LimitKind> limit{};
  std::optional<Rank> rank{};
  std::optional<Time> expected_start{};  // If the jobs before it run to their time limits.
};

std::string_view name_of(WaitReason::Kind kind);

// The tasks of an array that one record stands for. Those that have not started share a record, and each is
// given its own, with a new id, when it starts or is singled out. The last keeps the array's id.
struct ArrayPart {
  JobId id{};
  Indices tasks{};
  int first_task = 0;  // Of the whole array.
};

// One `srun` inside a job.
struct StepRecord {
  int number = 0;
  std::string name{};
  int tasks = 0;
  int cpus = 0;
  std::vector<int> gpus{};
  Time started{};
  std::optional<Outcome> outcome{};
};

// A run before the job was requeued.
struct EarlierRun {
  Time started{};
  Allocation allocation{};
  Outcome outcome{};
  std::string token{};
  std::optional<JobSummary> summary{};
  int count = 1;  // Above 1 where it stands for several together: see job/segments.h.
};

// A time for which a running job's processes were stopped. It keeps all that it was given meanwhile, and its
// time limit stands still.
struct Suspension {
  Time began{};
  std::optional<Time> ended{};
};

// The account that a job of a lab's shared queue runs as.
struct Owner {
  std::uint32_t uid = 0;
  std::uint32_t gid = 0;

  bool operator==(const Owner&) const = default;
};

struct JobRecord {
  JobId id{};
  std::string user{};
  std::string host{};                // Where it runs or ran; until then, where it was submitted.
  std::string submit_host{};         // Empty if that is `host`.
  std::vector<std::string> hosts{};  // All of them, from `host` on, if it spans several.
  JobSpec spec{};
  JobState state = JobState::Waiting;
  Time submitted{};
  std::optional<Time> links_wait_began{};  // When it first turned down free cards.
  std::optional<Time> started{};
  std::optional<Allocation> allocation{};
  std::string token{};                    // Marks its processes and scratch folders; set when it starts.
  std::string boot_id{};                  // Of the boot in which it started.
  std::vector<std::string> scratch{};     // Its folders while it runs; afterwards, those that were kept.
  std::vector<Suspension> suspensions{};  // Of its latest run. Its state stays Running.
  bool cancel_requested = false;
  std::optional<JobState> requeue_as{};  // Waiting or Held, once the present run has ended.
  std::optional<ArrayPart> array{};
  std::vector<EarlierRun> earlier_runs{};
  std::vector<StepRecord> steps{};  // Of a running job, only if it was asked for by its number.
  std::optional<Outcome> outcome{};
  std::vector<std::string> notices{};
  std::optional<WaitReason> wait_reason{};  // Filled in when asked for; not stored.
  std::optional<JobSummary> summary{};      // Absent until its first sample, a second after it starts.
  std::optional<Owner> owner{};             // Absent where the job runs as its daemon does.
  bool held_by_administrator = false;       // Or suspended by one. Its owner cannot undo that.
  bool withheld = false;  // It is another user's, and what is private has been left out. Not stored.
};

// The record's own tasks: "137_4" rather than the id that the task was given.
JobRef ref_of(const JobRecord& job);
std::string label_of(const JobRecord& job);

// Whether the record stands for any of what is meant.
bool is_meant(const JobRecord& job, const JobRef& meant);

bool is_suspended(const JobRecord& job);
Milliseconds time_suspended(const JobRecord& job, Time now);

// How long its latest run has lasted, less the time for which it was suspended. Zero if it has not started.
Milliseconds time_run(const JobRecord& job, Time now);

// Fails unless a job's life allows the change.
void change_state(JobRecord& job, JobState next);

// The absolute path of one of the job's output files.
std::string output_path(const OutputFile& file, const JobRecord& job);

// What a shell would report for a finished job. Only a completed one gives 0.
int exit_status(const Outcome& outcome);

}  // namespace gpuq
