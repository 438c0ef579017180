#include "backend/slurm/own_jobs.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "job/segments.h"
#include "syntax/amounts.h"

namespace gpuq::cluster {
namespace {

// Its node or its agent died.
Outcome unrecorded_end(const JobRecord& run) {
  return {.state = JobState::Interrupted,
          .ended = run.summary ? run.summary->sampled : run.started.value_or(run.submitted),
          .cause = fmt::format("{} did not record how it ended", run.host)};
}

std::vector<EarlierRun> runs_up_to(JobRecord run) {
  if (run.started && run.allocation) {
    add_earlier_run(run, {*run.started, *run.allocation, run.outcome.value_or(unrecorded_end(run)), run.token,
                          run.summary});
  }
  return std::move(run.earlier_runs);
}

// Slurm knows why it ended a job. Of one that ended by itself, it knows only the agent's exit code.
Outcome joint_outcome(const Outcome& slurms, Outcome nodes) {
  if (slurms.state == JobState::Completed || slurms.state == JobState::Failed || slurms.state == nodes.state)
    return nodes;
  nodes.state = slurms.state;
  nodes.cause = slurms.cause;
  return nodes;
}

void take_run(JobRecord run, JobRecord& job) {
  job.started = run.started;
  job.allocation = std::move(run.allocation);
  job.host = std::move(run.host);
  job.hosts = std::move(run.hosts);
  job.token = std::move(run.token);
  job.scratch = std::move(run.scratch);
  job.notices = std::move(run.notices);
  job.steps = std::move(run.steps);
  job.summary = std::move(run.summary);
  job.earlier_runs = std::move(run.earlier_runs);
  job.spec.folder = std::move(run.spec.folder);
  job.spec.tether = std::move(run.spec.tether);
  // Its sampler was stopped with it.
  if (is_suspended(job) && job.summary) job.suspensions.back().began = job.summary->sampled;
  if (!job.outcome || !run.outcome) return;
  job.outcome = joint_outcome(*job.outcome, std::move(*run.outcome));
  job.state = job.outcome->state;
}

}  // namespace

void OwnJobs::prepare() const {
  for (const auto& folder : {root_, root_ / "requests", root_ / "jobs"}) os::make_private_folder(folder);
}

void OwnJobs::link(JobId id, const std::string& request) const {
  // A controller that has lost its state gives out the same numbers again.
  const auto place = folder_of(id).path();
  std::filesystem::remove(place);
  std::filesystem::create_directory_symlink(Path("../requests") / request, place);
}

std::vector<JobId> OwnJobs::ids() const {
  std::vector<JobId> all;
  std::error_code has_none;
  for (const auto& link : std::filesystem::directory_iterator(root_ / "jobs", has_none)) {
    if (const auto id = to_integer(link.path().filename().native())) all.push_back(JobId{*id});
  }
  return all;
}

void OwnJobs::note_cancellation(JobId id) const {
  utimensat(AT_FDCWD, (folder_of(id).path() / "runs").c_str(), nullptr, 0);
}

void OwnJobs::expire(Seconds keep, const std::function<std::set<std::string>()>& in_use) const {
  if (!expire_job_folders(root_ / "requests", keep, in_use)) return;
  std::error_code removed_by_another;
  for (const auto id : ids()) {
    if (!exists(folder_of(id).path())) std::filesystem::remove(folder_of(id).path(), removed_by_another);
  }
}

void complete_from(const JobFolder& folder, const JobRecord& submitted, JobRecord& job) {
  // These can be changed in Slurm.
  auto slurms = std::exchange(job.spec, submitted.spec);
  job.spec.name = std::move(slurms.name);
  job.spec.queue = std::move(slurms.queue);
  if (slurms.array_throttle) job.spec.array_throttle = slurms.array_throttle;
  const auto asked = job.spec.time_limit;
  if (!asked || slurms.time_limit != std::chrono::ceil<std::chrono::minutes>(*asked))
    job.spec.time_limit = slurms.time_limit;

  job.submitted = submitted.submitted;
  job.submit_host = submitted.submit_host;
  job.notices = submitted.notices;
  if (!job.started) job.host = submitted.submit_host;
  if (job.array && submitted.array) job.array->first_task = submitted.array->first_task;

  if (job.array && job.array->tasks.size() > 1) return;
  const int task = job.array ? job.array->tasks.front() : 0;
  auto run = job.started ? folder.expected_run(task) : folder.run(task);
  if (!run) return;
  const bool is_earlier = !job.started || (run->job.requeue_as && !job.outcome);
  if (is_earlier) {
    job.earlier_runs = runs_up_to(std::move(run->job));
  } else {
    take_run(std::move(run->job), job);
  }
}

std::vector<JobRecord> past_jobs_in(const JobFolder& folder, JobId id) {
  auto rest = folder.submitted();
  if (!rest) return {};
  std::vector<JobRecord> jobs;
  std::vector<int> ran;
  for (auto& run : folder.runs()) {
    auto& job = jobs.emplace_back(std::move(run.job));
    if (!job.outcome) job.outcome = unrecorded_end(job);
    job.state = job.outcome->state;
    job.requeue_as.reset();
    if (job.array) ran.push_back(job.array->tasks.front());
  }
  if (rest->array) {
    rest->array->id = id;
    rest->array->tasks = rest->array->tasks - Indices::of(ran);
  }
  if (rest->array ? rest->array->tasks.empty() : !jobs.empty()) return jobs;
  rest->id = id;
  rest->host = rest->submit_host;
  rest->state = JobState::Cancelled;
  rest->outcome = {.state = rest->state,
                   .ended = std::max(folder.last_change().value_or(Time{}), rest->submitted),
                   .cause = "no node ever ran it, and Slurm has no record of it now"};
  jobs.push_back(std::move(*rest));
  return jobs;
}

}  // namespace gpuq::cluster
