#include <fmt/format.h>

#include <algorithm>

#include "backend/output_tail.h"
#include "dialect/lsf/job_ids.h"
#include "dialect/lsf/query/commands.h"
#include "dialect/lsf/query/selection.h"

namespace gpuq::lsf::query {
namespace {

constexpr Manual bpeek_manual{
    "[OPTION...] [JOB]",
    "Prints what a running job has written so far, as LSF does. Without a JOB, it is\n"
    "your latest that passes the filters.",
    "bpeek -f 7"};

JobRecord job_to_peek_at(const Selection& selection, Backend& backend) {
  if (selection.named.size() > 1) fail("bpeek shows one job at a time.");
  const auto found = find_jobs(selection, backend);
  if (!found.missing.empty()) fail("Job <{}> is not found", lsf_id(found.missing[0]));
  if (found.jobs.empty()) fail("No matching job found");
  if (selection.named.empty()) {
    const auto running =
        std::ranges::find(found.jobs.rbegin(), found.jobs.rend(), JobState::Running, &JobRecord::state);
    return running == found.jobs.rend() ? found.jobs.back() : *running;
  }
  const auto elements = elements_of(found.jobs);
  if (elements.size() > 1) {
    fail("Job <{}> is an array. Name one element, such as \"{}\".", lsf_id(selection.named[0]),
         elements[0].full_id());
  }
  return found.jobs[0];
}

// LSF keeps each job's output apart until the job ends. gpuq writes straight to the file.
void notice_shared_file(const JobRecord& job, Backend& backend, const Invocation& invocation) {
  const auto path = output_path(job.spec.output, job);
  for (const auto& other : backend.jobs({.only_user = job.user, .without_waiting = true})) {
    if (other.id == job.id || !other.started || output_path(other.spec.output, other) != path) continue;
    return invocation.notice(fmt::format("job {} writes to {} too; put %J in the name to keep them apart",
                                         lsf_id(ref_of(other)), path));
  }
}

void print_stream_heading(std::string_view heading) {
  fmt::print("{}\n", heading);
  std::fflush(stdout);
}

int run_bpeek(const Invocation& invocation) {
  Selection selection;
  bool follow = false;
  selection.read(invocation, bpeek_manual, {flag("f", "go on printing its output until it ends", follow)});
  const auto backend = open_backend();
  const auto job = job_to_peek_at(selection, *backend);
  const auto id = lsf_id(ref_of(job));
  if (job.withheld) fail("Job <{}>: User permission denied", id);
  if (job.outcome) {
    if (job.started) invocation.notice("its output went to " + output_path(job.spec.output, job));
    fail("Job <{}>: Job has already finished", id);
  }
  if (!job.started) fail("Job <{}>: Not yet started", id);
  if (!job.spec.tether.empty()) fail("Job <{}>: Job is interactive, and its output goes to its terminal", id);
  notice_shared_file(job, *backend, invocation);

  print_stream_heading("<< output from stdout >>");
  OutputTail output(false);
  OutputTail errors(true);
  output.skip_earlier_output(job);
  errors.skip_earlier_output(job);
  output.catch_up(follow ? follow_output(*backend, job, output) : job);
  if (job.spec.errors && output_path(*job.spec.errors, job) != output.path()) {
    print_stream_heading("\n<< output from stderr >>");
    errors.catch_up(job);
  }
  if (output.is_missing(job))
    fail("Job <{}>: Its output goes to {}, which is not a file now", id, output.path());
  return 0;
}

}  // namespace
}  // namespace gpuq::lsf::query

int gpuq::lsf::bpeek(const Words& words) {
  return query::Invocation::run("bpeek", words, query::run_bpeek);
}
