#include "dialect/slurm/query/selection.h"

#include <fmt/format.h>

#include <algorithm>

#include "dialect/slurm/query/invocation.h"
#include "os/environment.h"
#include "syntax/amounts.h"
#include "syntax/host_list.h"
#include "syntax/job_refs.h"
#include "syntax/pasted.h"

namespace gpuq::slurm::query {
namespace {

JobOrStep parse_job_or_step(const std::string& text) {
  const auto dot = text.find('.');
  try {
    JobOrStep named{parse_job_ref(text.substr(0, dot))};
    if (dot == std::string::npos) return named;
    named.step = lower_case(text.substr(dot + 1));
    if (named.step != "batch" && named.step != "extern" && !to_integer(*named.step))
      fail("a step is a number or 'batch'");
    return named;
  } catch (const Error& error) {
    fail("Invalid job id {}: {}", text, error.what());
  }
}

bool admits_any_case(const Words& wanted, std::string_view value) {
  return wanted.empty() || std::ranges::count(wanted, lower_case(value), lower_case) > 0;
}

}  // namespace

std::vector<JobOrStep> parse_job_list(const Words& words) {
  std::vector<JobOrStep> named;
  for (const auto& word : words) {
    const auto items = comma_list(plain_punctuation(word));
    if (items.empty()) fail("Invalid job id '{}': it is empty", word);
    std::ranges::transform(items, std::back_inserter(named), parse_job_or_step);
  }
  return named;
}

std::vector<JobRef> jobs_of(const std::vector<JobOrStep>& named) {
  std::vector<JobRef> jobs(named.size());
  std::ranges::transform(named, jobs.begin(), &JobOrStep::job);
  return jobs;
}

bool is_listed(const std::vector<JobOrStep>& named, const JobRecord& job, const StepRecord* step) {
  return named.empty() || std::ranges::any_of(named, [&](const JobOrStep& item) {
           return is_meant(job, item.job) &&
                  (!item.step || (step != nullptr && item.step == step_name(*step)));
         });
}

std::vector<JobRecord> remembered_jobs(Backend& backend, const std::vector<JobRef>& named) {
  const auto horizon = current_time() - min_job_age;
  auto jobs = backend.jobs({.jobs = named, .finished_since = horizon});
  std::erase_if(jobs, [&](const JobRecord& job) { return job.outcome && job.outcome->ended < horizon; });
  return jobs;
}

void add_running_steps(Backend& backend, std::vector<JobRecord>& jobs) {
  JobQuery query;
  for (const auto& job : jobs) {
    if (job.state == JobState::Running) query.jobs.push_back(ref_of(job));
  }
  if (query.jobs.empty()) return;
  for (auto& whole : backend.jobs(query)) {
    const auto listed = std::ranges::lower_bound(jobs, whole.id, {}, &JobRecord::id);
    if (listed != jobs.end() && listed->id == whole.id) *listed = std::move(whole);
  }
}

bool admits(const Words& wanted, std::string_view value) {
  return wanted.empty() || std::ranges::count(wanted, value) > 0;
}

Words Filter::resolve() {
  Words unknown;
  for (auto& user : users) {
    const auto name = find_user(user);
    if (!name) unknown.push_back(user);
    user = name.value_or(user);
  }
  nodes = expand_hosts(fmt::to_string(fmt::join(nodes, ",")));
  std::ranges::replace(nodes, std::string("localhost"), os::host_name());
  return unknown;
}

bool Filter::empty() const {
  return std::ranges::all_of(std::array{&accounts, &names, &nodes, &partitions, &qualities, &users, &wckeys},
                             [](const Words* list) { return list->empty(); });
}

JobQuery Filter::narrowed(JobQuery query) const {
  if (users.size() == 1) query.only_user = users[0];
  query.names = names;
  return query;
}

bool Filter::passes(const JobView& job) const {
  // Looking a label up costs more than all else here.
  return (accounts.empty() || admits_any_case(accounts, job.label("account"))) &&
         (qualities.empty() || admits_any_case(qualities, job.label("qos"))) &&
         (wckeys.empty() || admits(wckeys, job.label("wckey"))) &&
         (exact_names ? admits : admits_any_case)(names, job.spec().name) && admits(nodes, job.node()) &&
         admits(partitions, job.spec().queue) && admits(users, job.record().user);
}

}  // namespace gpuq::slurm::query
