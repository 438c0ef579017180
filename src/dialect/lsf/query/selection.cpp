#include "dialect/lsf/query/selection.h"

#include <algorithm>

#include "backend/ownership.h"
#include "dialect/lsf/job_ids.h"
#include "dialect/lsf/labels.h"
#include "os/environment.h"
#include "syntax/host_list.h"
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
         (!selection.project || project_of(job) == selection.project) &&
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
  const auto host = selection.host ? host_named(*selection.host, backend.cluster()) : "";
  const auto user = selection.user.value_or(selection.named.empty() ? os::user_name() : "all");
  const bool asks_of_labels = selection.project || selection.group || selection.description;
  Found found{backend.jobs({.jobs = selection.named,
                            .finished_since = selection.finished_since,
                            .only_user = user == "all" ? "" : user,
                            .overview = selection.overview && !asks_of_labels})};
  auto kept = found.jobs.begin();
  for (auto& job : found.jobs) {
    const bool is_there = host.empty() || (is_on_cluster(job) ? std::ranges::count(hosts_of(job), host) > 0
                                                              : job.started.has_value());
    if (!is_there || !passes(job, selection, user) || (selection.name && !fit_to_name(job, *selection.name)))
      continue;
    if (&*kept != &job) *kept = std::move(job);
    ++kept;
  }
  found.jobs.erase(kept, found.jobs.end());
  if (!std::ranges::is_sorted(found.jobs, {}, place_of)) std::ranges::sort(found.jobs, {}, place_of);
  for (const auto& meant : selection.named) {
    if (std::ranges::none_of(found.jobs, [&](const JobRecord& job) { return is_meant(job, meant); }))
      found.missing.push_back(meant);
  }
  // Only now, since asking about the machine can wake its driver.
  if (selection.queue && found.jobs.empty()) check_queue(*selection.queue, backend.machine().queues);
  return found;
}

std::string host_named(std::string_view name, const std::optional<ClusterUse>& cluster) {
  const auto known = cluster.value_or(ClusterUse{{{os::host_name()}, {"localhost"}}});
  if (const auto* node = find_node(known, name)) return cluster ? node->name : os::host_name();
  Words names;
  for (const auto& node : known.nodes) names.push_back(node.name);
  fail("{}: Bad host name, host group name or cluster name. {}.", name,
       cluster ? "The hosts are " + compress_hosts(names, true) : "The only host is " + names[0]);
}

void check_queue(std::string_view name, const std::vector<QueueRules>& configured) {
  if (!configured.empty() && std::ranges::count(configured, name, &QueueRules::name) == 0)
    fail("{}: No such queue", name);
}

}  // namespace gpuq::lsf::query
