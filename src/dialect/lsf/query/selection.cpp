#include "dialect/lsf/query/selection.h"

#include <algorithm>

#include "dialect/lsf/job_ids.h"
#include "dialect/lsf/labels.h"
#include "os/environment.h"
#include "syntax/job_refs.h"
#include "syntax/pasted.h"

namespace gpuq::lsf::query {
namespace {

// Commas and blanks part them, except between brackets.
Words ids_in(std::string_view operand) {
  Words ids(1);
  bool in_brackets = false;
  for (const char letter : plain_punctuation(operand)) {
    if (letter == '[' || letter == ']') in_brackets = letter == '[';
    if (in_brackets || std::string_view(", \t\r\n").find(letter) == std::string_view::npos) {
      ids.back() += letter;
    } else {
      ids.emplace_back();
    }
  }
  std::erase(ids, "");
  return ids;
}

JobRef parse_operand(const std::string& id) {
  try {
    return parse_lsf_id(id);
  } catch (const Error&) {
    fail("{}: Illegal job ID. Give a number, or an array's with indices: \"12[3-5]\".", id);
  }
}

// "scan[2-4]" also cuts an array down to those elements.
bool fit_to_name(JobRecord& job, std::string_view wanted) {
  if (name_matches(wanted, job.spec.name)) return true;
  const auto bracket = wanted.rfind('[');
  if (!job.array || bracket == std::string_view::npos || !wanted.ends_with(']') ||
      !name_matches(wanted.substr(0, bracket), job.spec.name))
    return false;
  const auto indices = wanted.substr(bracket + 1, wanted.size() - bracket - 2);
  if (indices != "*") job.array->tasks = job.array->tasks & parse_indices(indices);
  return !job.array->tasks.empty();
}

// A group holds those below it too.
bool is_in_group(const JobRecord& job, const std::string& group) {
  const auto own = label_in(job, label::job_group);
  return !own.empty() && (own + '/').starts_with(group.ends_with('/') ? group : group + '/');
}

bool passes(const JobRecord& job, const Selection& selection, const std::string& user) {
  return (user == "all" || job.user == user) && (!selection.queue || job.spec.queue == selection.queue) &&
         (!selection.host || job.started) && (!selection.project || project_of(job) == selection.project) &&
         (!selection.group || is_in_group(job, *selection.group)) &&
         (!selection.description ||
          name_matches(*selection.description, label_in(job, label::description))) &&
         (selection.statuses.empty() || selection.statuses.contains(status_of(job)));
}

std::pair<JobId, int> place_of(const JobRecord& job) {
  return job.array ? std::pair(job.array->id, job.array->tasks.front()) : std::pair(job.id, 0);
}

}  // namespace

void Selection::read(const Invocation& invocation, const Manual& manual, Switches switches) {
  switches.insert(switches.end(),
                  {setting("J", "NAME", "only jobs of this name, in which * is any text", name),
                   setting("Jd", "TEXT", "only jobs with this description", description),
                   setting("q", "QUEUE", "only jobs in this queue", queue),
                   setting("m", "HOST", "only jobs that have started on this host", host),
                   setting("u", "USER", "only this user's jobs; `all` for anyone's", user),
                   setting("P", "PROJECT", "only jobs of this project", project),
                   setting("g", "GROUP", "only jobs in this job group", group),
                   refused("app", "gpuq has no application profiles"),
                   refused("sla", "gpuq has no service classes"), refused("G", "gpuq has no user groups")});
  for (const auto& operand : invocation.parse(manual, std::move(switches))) {
    const auto ids = ids_in(operand);
    // An unset variable must not come to mean every job.
    if (ids.empty()) fail("<{}>: Illegal job ID. It is empty.", operand);
    for (const auto& id : ids) {
      zero_named |= id == "0";
      if (id != "0") named.push_back(parse_operand(id));
    }
  }
  if (zero_named && !named.empty()) fail("Job 0 stands for all jobs, so it cannot be named with others.");
}

Switch Selection::status_flag(std::string_view flag_name, std::string_view help,
                              const std::set<Status>& added) {
  return {flag_name, "", help,
          [this, added](const std::string& /*none*/) { statuses.insert(added.begin(), added.end()); }};
}

Found find_jobs(const Selection& selection, Backend& backend) {
  if (selection.host) check_host(*selection.host);
  const auto user = selection.user.value_or(selection.named.empty() ? os::user_name() : "all");
  Found found;
  for (auto& job : backend.jobs({.jobs = selection.named,
                                 .finished_since = selection.finished_since,
                                 .only_user = user == "all" ? "" : user})) {
    if (passes(job, selection, user) && (!selection.name || fit_to_name(job, *selection.name)))
      found.jobs.push_back(std::move(job));
  }
  std::ranges::sort(found.jobs, {}, place_of);
  for (const auto& meant : selection.named) {
    if (std::ranges::none_of(found.jobs, [&](const JobRecord& job) { return is_meant(job, meant); }))
      found.missing.push_back(meant);
  }
  // Only now, since asking about the machine can wake its driver.
  if (selection.queue && found.jobs.empty()) check_queue(*selection.queue, backend.machine().queues);
  return found;
}

void check_host(std::string_view name) {
  const auto bare = lower_case(name.substr(0, name.find('.')));
  if (bare != lower_case(os::host_name()) && bare != "localhost")
    fail("{}: Bad host name, host group name or cluster name. The only host is {}.", name, os::host_name());
}

void check_queue(std::string_view name, const std::vector<QueueRules>& configured) {
  if (!configured.empty() && std::ranges::count(configured, name, &QueueRules::name) == 0)
    fail("{}: No such queue", name);
}

}  // namespace gpuq::lsf::query
