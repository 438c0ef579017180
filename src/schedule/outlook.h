#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "schedule/pool.h"

namespace gpuq {

// When a job that runs, or that starts now, is gone at the latest. Unknown if it has no time limit, is
// suspended, is being ended, or should have gone already.
std::optional<Time> latest_end(const JobRecord& job, const Situation& situation);

// How a pool frees up as the running jobs end.
class Outlook {
 public:
  using Condition = std::function<bool(const Pool&)>;

  explicit Outlook(const Situation& situation);
  void add(JobId job, std::optional<Time> end);

  // The pool without the jobs that are sure to be gone by then.
  Pool at(Time time, Pool pool) const;

  // When the condition is sure to hold, if time limits alone bring that about.
  std::optional<Time> surely(const Condition& holds, Pool pool) const;

  // When it would hold if the jobs with no known end all ended now, as they may.
  Time possibly(const Condition& holds, Pool pool) const;

 private:
  Time now_;
  std::multimap<Time, JobId> ends_;
  std::vector<JobId> open_ended_;
};

}  // namespace gpuq
