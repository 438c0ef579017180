#pragma once

// LSF fills a job's output files only when the job has ended, so its scripts often begin by deleting them, to
// be rid of the last run's. Here they are written directly, and that would lose this run's output too.

#include "job/record.h"
#include "supervisor/attempt.h"

namespace gpuq {

class OutputKeeper {
 public:
  // Does nothing for a job whose files get no closing report.
  OutputKeeper(Attempt attempt, const Payload& payload);

  // In the job's first process, once its streams are its files: holds on to them, and notes where they end.
  void keep_streams() const;

  // Once its processes have ended: adds what the job wrote to a deleted file to a new one of that name.
  void restore(const JobRecord& job) const;

 private:
  Attempt attempt_;
  os::Fd sender_;
  os::Fd keeper_;  // The streams stay open for as long as they wait here, unread.
};

// A running job's output or error file, deleted or not, at the first byte that the job wrote. Empty if no
// keeper has noted that.
os::Fd open_kept_stream(const Attempt& attempt, const JobRecord& job, bool of_errors);

}  // namespace gpuq
