#include "backend/output_tail.h"
#include "backend/ownership.h"
#include "cli/commands.h"
#include "cli/job_operands.h"
#include "cli/job_text.h"

namespace gpuq::cli {

int logs(const Words& words) {
  constexpr Usage usage{
      .synopsis = "logs [OPTION...] JOB",
      .about = "Prints a job's output file, byte for byte.",
      .examples = "gpuq logs -f 12",
  };
  bool follow = false;
  bool errors = false;
  const Options options{flag("follow", 'f', "go on printing until the job ends", follow),
                        flag("errors", 'e', "print its error file instead", errors)};
  const auto id = one_job_ref(usage, parse_arguments(usage, options, words));

  const auto backend = open_backend();
  auto job = find_job(*backend, id);
  require_sight_of(job, "output");
  if (job.array && job.array->tasks.size() > 1)
    fail("job {0} is an array; name one task, such as {0}_{1}", id.id, job.array->tasks.front());
  OutputTail tail(errors);
  if (follow && job.wait_reason)
    tell("gpuq", "notice",
         fmt::format("job {} has not started. {}", label_of(job), job.wait_reason->explanation));
  if (follow && !job.outcome) job = follow_output(*backend, job, tail);
  if (job.outcome && !job.started) fail("there is no output. {}", ending_sentence(job));
  if (!job.started)
    fail("job {0} has not started; `gpuq logs -f {0}` waits for it, and `gpuq why {0}` explains",
         label_of(id));

  tail.catch_up(job);
  if (tail.is_missing(job))
    fail("job {}'s output went to {}, which is not a file now", label_of(id), tail.path());
  return 0;
}

}  // namespace gpuq::cli
