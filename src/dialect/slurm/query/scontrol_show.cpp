#include <fmt/format.h>

#include "dialect/slurm/query/descriptions.h"
#include "dialect/slurm/query/scontrol.h"
#include "dialect/slurm/query/selection.h"
#include "os/environment.h"
#include "syntax/host_list.h"

namespace gpuq::slurm::query {
namespace {

using Name = const std::optional<std::string>&;

void print_record(Words lines, ShowStyle style) {
  for (auto& line : lines) line = printable(line);
  fmt::print("{}\n{}", fmt::join(lines, style.one_line ? " " : "\n   "), style.one_line ? "" : "\n");
}

// Slurm says this on standard output.
int not_found(std::string_view kind, std::string_view name) {
  fmt::print("{} {} not found\n", kind, printable(name));
  return 1;
}

std::vector<JobOrStep> named_by(Name name) {
  return name ? parse_job_list({*name}) : std::vector<JobOrStep>{};
}

int show_jobs(Name name, ShowStyle style) {
  const auto named = jobs_of(named_by(name));
  const auto backend = open_backend();
  auto jobs = remembered_jobs(*backend, named);
  if (jobs.empty() && name) {
    if (!remembered_jobs(*backend, {named[0].id}).empty()) return not_found("Job", *name);
    if (!backend->jobs({.jobs = named}).empty())
      complain(fmt::format("scontrol: notice: job {0} ended some time ago; `sacct -j {0}` has it", *name));
    throw BareError("slurm_load_jobs error: Invalid job id specified");
  }
  if (jobs.empty()) fmt::print("No jobs in the system\n");
  std::optional<NodeView> node;
  if (style.details) {
    node.emplace(*backend);
    add_running_steps(*backend, jobs);
  }
  Scene scene(*backend);
  for (const auto& job : jobs)
    print_record(describe_job(JobView(job, scene), node ? &*node : nullptr), style);
  return 0;
}

int show_steps(Name name, ShowStyle style) {
  const auto named = named_by(name);
  const auto backend = open_backend();
  auto jobs = remembered_jobs(*backend, jobs_of(named));
  if (jobs.empty() && name) throw BareError("slurm_get_job_steps error: Invalid job id specified");
  add_running_steps(*backend, jobs);
  Scene scene(*backend);
  bool shown = false;
  for (const auto& record : jobs) {
    const JobView job(record, scene);
    for (const auto& step : job.steps()) {
      if (step.outcome || record.outcome || !is_listed(named, record, &step)) continue;
      print_record(describe_step(job, step), style);
      shown = true;
    }
  }
  if (!shown && name) return not_found("Job step", named[0].step ? *name : *name + '.');
  if (!shown) fmt::print("No job steps in the system\n");
  return 0;
}

int show_nodes(Name name, ShowStyle style) {
  const NodeView node(*open_backend());
  for (const auto& host : name ? expand_hosts(*name) : Words{node.name}) {
    if (host != node.name) return not_found("Node", host);
    print_record(describe_node(node, style.details), style);
  }
  return 0;
}

int show_partitions(Name name, ShowStyle style) {
  const NodeView node(*open_backend());
  const auto partitions = node.partitions(name ? Words{*name} : Words{});
  if (partitions.empty()) return not_found("Partition", *name);
  for (const auto& partition : partitions) print_record(describe_partition(node, partition), style);
  return 0;
}

int show_configuration(Name name, ShowStyle /*style*/) {
  if (name) complain("scontrol: notice: as in Slurm, `show config` prints every setting");
  const NodeView node(*open_backend());
  fmt::print("Configuration data as of {}\n", time_stamp(current_time()));
  for (const auto& [key, value] : configuration(node)) fmt::print("{:23} = {}\n", key, value);
  fmt::print("\nSlurmctld(primary) at {} is UP\n", node.name);
  return 0;
}

int show_host_names(Name name, ShowStyle /*style*/) {
  auto list = name ? name : os::variable("SLURM_JOB_NODELIST");
  if (!list) list = os::variable("SLURM_NODELIST");
  // Slurm's status is 0 here, and scripts under `set -e` rely on it.
  if (!list) complain("scontrol: error: host list is empty; outside a job, name the hosts");
  for (const auto& host : expand_hosts(list.value_or(""))) fmt::print("{}\n", printable(host));
  return 0;
}

template <bool Sorted>
int show_host_list(Name name, ShowStyle /*style*/) {
  if (!name) fail("name the hosts, with commas between them");
  fmt::print("{}\n", printable(compress_hosts(expand_hosts(*name), Sorted)));
  return 0;
}

auto show_only(std::string_view line) {
  return [=](Name, ShowStyle) {
    fmt::print("{}\n", line);
    return 0;
  };
}

struct Entity {
  std::string_view name;
  std::size_t least;  // Letters that must be typed.
  std::function<int(Name, ShowStyle)> show;
};

}  // namespace

int show_entity(const Words& words, ShowStyle style) {
  const std::vector<Entity> entities{
      {"jobs", 1, show_jobs},
      {"jobid", 1, show_jobs},
      {"steps", 1, show_steps},
      {"nodes", 1, show_nodes},
      {"nodename", 5, show_nodes},
      {"partitions", 1, show_partitions},
      {"partitionname", 10, show_partitions},
      {"config", 1, show_configuration},
      {"hostnames", 5, show_host_names},
      {"hostlist", 5, show_host_list<false>},
      {"hostlistsorted", 9, show_host_list<true>},
      {"reservations", 1, show_only("No reservations in the system")},
      {"licenses", 1, show_only("No licenses configured in Slurm.")},
  };
  if (words.empty())
    throw BareError("too few arguments for keyword:show. Add job, node, partition or config.");
  // "job 7" may also be "job=7".
  const auto equals = words[0].find('=');
  const auto kind = words[0].substr(0, equals);
  Words names(words.begin() + 1, words.end());
  if (equals != std::string::npos) names.push_back(words[0].substr(equals + 1));
  if (names.size() > 1) throw BareError("too many arguments for keyword:show. Put commas between names.");

  Words known;
  for (const auto& entity : entities) {
    if (abbreviates(kind, entity.name, entity.least))
      return entity.show(names.empty() ? std::nullopt : std::optional(names[0]), style);
    known.emplace_back(entity.name);
  }
  throw BareError(fmt::format("invalid entity:{} for keyword:show.{} `scontrol --help` lists them.", kind,
                              did_you_mean(kind, known)));
}

}  // namespace gpuq::slurm::query
