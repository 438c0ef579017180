#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "job/queue_rules.h"
#include "job/record.h"
#include "machine/machine.h"

namespace gpuq {

struct ClusterUse;
struct JobHistory;

struct Receipt {
  JobId id{};  // 0 after a trial.
  std::vector<std::string> notices{};
  std::string queue{};
};

// Either the jobs named, or all unfinished jobs and the most recent finished ones. Oldest first.
struct JobQuery {
  std::vector<JobRef> jobs{};
  std::optional<Time> finished_since{};  // Absent for no finished jobs.
  std::optional<int> most_finished{};

  // For reading a long history in pages. Takes the earliest finished jobs instead, in the order of their ends
  // and then numbers, from just after (finished_since, page_after). Only a short page has the unfinished
  // jobs.
  std::optional<JobId> page_after{};

  // These only spare a back end work, so the answer may hold more than they ask for.
  std::string only_user{};           // Empty for everybody's jobs.
  std::vector<std::string> names{};  // Empty for any. Letter case does not count.
  bool without_waiting = false;      // Nor held.
  bool brief_reasons = false;        // Of a wait reason, the kind and the summary are enough.
  bool unexplained_reasons = false;  // Or all but its explanation and blockers.
  bool overview = false;             // Ids, names, users, queues, states, hosts, sizes and times are enough.
};

// Requeuing ends a job's run, if it has one, and puts it back in the queue with the same number.
// Suspend and Resume are for running jobs, as Hold and Release are for waiting ones.
enum class JobAction { Cancel, Hold, Release, Requeue, RequeueHeld, Suspend, Resume };

// Changes to unfinished jobs. Of a running job, only the name, the time limit and the labels can change.
struct Amendment {
  std::optional<std::string> name{};
  std::optional<Seconds> time_limit{};  // 0 for none.
  std::map<std::string, std::string> labels{};
  std::optional<std::string> queue{};
  std::optional<Time> not_before{};
  std::optional<Dependencies> dependencies{};
  std::optional<int> array_throttle{};  // 0 for none.
  std::optional<int> nice{};
};

// A job on which a call had no effect: of an array, on none of the tasks meant.
struct Unaffected {
  JobRef job{};
  std::optional<JobState> state{};  // Absent if there is no such job.
  bool denied = false;              // It is another user's, or only an administrator may do that to it.
};

// A call that is not this user's to make. Each dialect has its own words for that.
class PermissionError : public Error {
 public:
  using Error::Error;
};

// A job that has a fraction of a card.
struct CardSharer {
  JobId job{};
  int card_parts = 0;
};

// What a card is free for, as the queue sees it.
struct GpuUse {
  std::optional<JobId> job{};  // Of a shared card, the first of its sharers.
  std::string obstacle{};      // Why no further job can have it; words that follow "GPU 2 ".
  std::optional<Drain> drain{};
  std::vector<CardSharer> sharers{};  // Empty unless it is shared.
};

struct MachineUse {
  Snapshot snapshot{};
  std::vector<GpuUse> gpus{};        // By GPU index.
  std::vector<QueueRules> queues{};  // Empty if none is configured, and then any name is accepted.
  Seconds kill_wait{};
  std::optional<Drain> drain{};  // Of the whole machine.
};

// Whatever runs the jobs. Every command, in every dialect, goes through this.
using JobVisitor = std::function<void(const JobRecord&)>;

class Backend {
 public:
  virtual ~Backend() = default;

  // Returns once the job is safely stored. Throws MisfitError if it can never run, and Error for any other
  // refusal: a folder or program that is missing, an output file that cannot be written, a limit passed.
  virtual Receipt submit(Submission submission) = 0;

  // What names no job is left out. A record that stands for several tasks is cut down to those meant.
  virtual std::vector<JobRecord> jobs(const JobQuery& query) = 0;

  // The same jobs one at a time, for a caller that need not hold them all. They come in any order, and of one
  // that comes twice, the later record holds.
  virtual void visit_jobs(const JobQuery& query, const JobVisitor& visit);

  // Of the run with this token: a record's own, or one of its earlier runs'. Nothing if it was never sampled.
  // That of a running job can be half a minute older than its summary.
  virtual std::optional<JobHistory> history(JobId record, const std::string& token) = 0;

  // Returns when the job has finished. Of an array, gives the task with the highest exit status.
  virtual JobRecord wait(const JobRef& job) = 0;

  // Each of these three acts at once on all of the jobs whose state allows it, and gives the others.
  virtual std::vector<Unaffected> act(JobAction action, const std::vector<JobRef>& jobs) = 0;
  virtual std::vector<Unaffected> signal(JobSignal signal, const std::vector<JobRef>& jobs) = 0;
  // Throws MisfitError, and changes nothing, if a job could then never run.
  virtual std::vector<Unaffected> amend(const Amendment& amendment, const std::vector<JobRef>& jobs) = 0;

  virtual MachineUse machine() = 0;

  // These three are refused where gpuq is not the scheduler.
  virtual Shares shares();
  virtual void drain(const DrainOrder& order);
  virtual void reload();  // Throws what is wrong with the settings, and then the old ones stay in force.

  // Nothing if the jobs run on this machine. Otherwise `machine` is all of the nodes taken as one.
  virtual std::optional<ClusterUse> cluster();

  // The one on which a job runs or ran. On a cluster, its first node, as far as the job could see that.
  virtual Machine machine_of(const JobRecord& /*job*/) { return machine().snapshot.machine; }
};

std::unique_ptr<Backend> open_backend();

}  // namespace gpuq
