// scontrol hold, release, suspend, resume, requeue and requeuehold.

#include <algorithm>

#include "dialect/slurm/query/scontrol.h"
#include "dialect/slurm/query/selection.h"

namespace gpuq::slurm::query {
namespace {

struct ControlledJobs {
  Words names{};
  std::vector<JobRef> numbered{};
};

// Each word is a list of jobs, with or without "JobId=", or else "JobName=NAME".
ControlledJobs read_controlled_jobs(const Words& words) {
  ControlledJobs controlled;
  Words lists;
  for (const auto& word : words) {
    const auto equals = word.find('=');
    const auto key = equals == std::string::npos ? "JobId" : word.substr(0, equals);
    const auto value = word.substr(equals + 1);
    if (abbreviates(key, "JobId", 3)) {
      lists.push_back(value);
    } else if (abbreviates(key, "JobName", 4) || abbreviates(key, "Name")) {
      controlled.names.push_back(value);
    } else {
      fail("'{}' is not supported here; name jobs by number, or with JobName=NAME", word);
    }
  }
  for (const auto& [job, step] : parse_job_list(lists)) {
    if (step) fail("{}.{} is a step; name its job", label_of(job), *step);
    controlled.numbered.push_back(job);
  }
  return controlled;
}

std::vector<JobRef> look_up_controlled_jobs(const ControlledJobs& controlled, Backend& backend) {
  std::vector<JobRef> jobs;
  for (const auto& name : controlled.names) {
    for (const auto& job : backend.jobs({})) {
      if (job.spec.name == name && !job.withheld) jobs.push_back(ref_of(job));
    }
  }
  jobs.insert(jobs.end(), controlled.numbered.begin(), controlled.numbered.end());
  return jobs;
}

// For what only a job that has started allows.
int report_not_started(const std::vector<Unaffected>& jobs, bool requeues) {
  for (const auto& job : jobs) {
    if (!job.state || job.denied || (is_finished(*job.state) && !requeues)) {
      report_unaffected({job});
    } else {
      const bool is_pending = slurm_state(*job.state) == pending;
      complain(
          fmt::format("{} for job {}",
                      is_pending ? "Job is pending execution" : "Requested operation is presently disabled",
                      label_of(job.job)));
    }
  }
  return jobs.empty() ? 0 : 1;
}

}  // namespace

int report_unaffected(const std::vector<Unaffected>& jobs) {
  for (const auto& [job, state, denied] : jobs) {
    std::string_view cause = "Invalid job id specified";
    if (state)
      cause = is_finished(*state) ? "Job has already finished" : "Job is no longer pending execution";
    if (denied) cause = "Access/permission denied";
    complain(fmt::format("{} for job {}", cause, label_of(job)));
  }
  return jobs.empty() ? 0 : 1;
}

int report_not_updated(std::vector<Unaffected> jobs, Backend& backend) {
  const int status = jobs.empty() ? 0 : 1;
  std::erase_if(jobs, [&](const Unaffected& job) {
    const bool is_anothers =
        job.denied && std::ranges::any_of(backend.jobs({.jobs = {job.job}}), &JobRecord::withheld);
    if (is_anothers) complain(fmt::format("Invalid user id for job {}", label_of(job.job)));
    return is_anothers;
  });
  report_unaffected(jobs);
  return status;
}

int control_jobs(JobAction action, const Words& words, const Invocation& invocation) {
  if (words.empty()) throw BareError("too few arguments: name a job by its number");
  const auto controlled = read_controlled_jobs(words);
  const auto backend = open_backend();
  const auto jobs = look_up_controlled_jobs(controlled, *backend);
  if (jobs.empty()) {
    invocation.notice("no unfinished job has that name");
    return 0;
  }
  auto unaffected = backend->act(action, jobs);
  const bool requeues = action == JobAction::Requeue || action == JobAction::RequeueHeld;
  if (requeues || action == JobAction::Suspend || action == JobAction::Resume)
    return report_not_started(unaffected, requeues);

  // Slurm counts it a success to hold or release a running job, though the job just runs on.
  const auto runs = [](const Unaffected& job) { return job.state == JobState::Running && !job.denied; };
  for (const auto& job : unaffected) {
    if (runs(job) && action == JobAction::Hold)
      invocation.notice(
          fmt::format("job {0} is running, and runs on; `scontrol requeuehold {0}` stops and holds it",
                      label_of(job.job)));
  }
  std::erase_if(unaffected, runs);
  return report_not_updated(unaffected, *backend);
}

}  // namespace gpuq::slurm::query
