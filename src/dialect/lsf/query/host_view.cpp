#include "dialect/lsf/query/host_view.h"

#include <fmt/format.h>

#include <algorithm>

#include "config/instance.h"
#include "config/settings_in_force.h"
#include "dialect/lsf/query/selection.h"
#include "dialect/lsf/query/values.h"
#include "os/host_load.h"

namespace gpuq::lsf::query {
namespace {

HostView view_of_machine(Backend& backend) {
  const auto use = backend.machine();
  HostView host;
  host.name = os::host_name();
  host.drain = use.drain;
  host.memory = use.snapshot.machine.memory;
  for (const auto& core : use.snapshot.machine.cores) host.cpus += static_cast<int>(core.cpus.size());
  for (const auto& card : use.gpus) {
    ++host.gpus;
    if (card.job) ++host.reserved_gpus;
    if (!card.job && card.obstacle.empty()) ++host.free_gpus;
  }
  for (const auto& job : backend.jobs({.without_waiting = true})) {
    if (job.state != JobState::Running) continue;
    host.slots.add_slots(job);
    host.reserved_cpus += static_cast<int>(job.allocation->cpus.size());
    host.reserved_memory += job.allocation->memory;
  }
  return host;
}

HostView view_of_node(const NodeUse& node, const std::vector<JobRecord>& jobs) {
  HostView host;
  host.name = node.name;
  host.cpus = node.cpus();
  host.reserved_cpus = node.reserved_cpus;
  host.memory = node.memory;
  host.reserved_memory = node.reserved_memory;
  host.gpus = static_cast<int>(node.gpus.size());
  host.reserved_gpus = static_cast<int>(std::ranges::count_if(node.gpus, &NodeGpu::allocated));
  host.site.features = node.features;
  host.node = node;
  if (node.obstacle.empty()) {
    host.free_gpus = host.gpus - host.reserved_gpus;
  } else {
    host.drain.emplace().reason = fmt::format("{} {}", node.name, node.obstacle);
  }
  for (const auto& job : jobs) {
    if (job.state != JobState::Running) continue;
    for (const auto& [name, slots] : slots_by_host(job)) {
      if (name == node.name) host.slots.add(job, slots);
    }
  }
  return host;
}

std::string tenths(double number) {
  return fmt::format("{:.1f}", number);
}

std::vector<LoadIndex> built_in_indices(const os::HostLoad& load, Bytes reserved_memory) {
  return {
      {"r15s", 5, tenths(load.runnable), "0.0"},
      {"r1m", 5, tenths(load.one_minute), "0.0"},
      {"r15m", 5, tenths(load.fifteen_minutes), "0.0"},
      {"ut", 4, fmt::format("{:.0f}%", 100 * load.busy_share), "0%"},
      {"pg", 5, tenths(load.pages_swapped_per_second), "0.0"},
      {"io", 5, fmt::format("{:.0f}", load.disk_kibibytes_per_second), "0"},
      {"ls", 3, fmt::to_string(load.logins), "0"},
      {"it", 5, fmt::to_string(load.terminals_idle / std::chrono::minutes(1)), "0"},
      {"tmp", 5, host_size(load.free_tmp), "0M"},
      {"swp", 5, host_size(load.free_swap), "0M"},
      {"mem", 5, host_size(load.available_memory), host_size(reserved_memory)},
  };
}

// Slurm tells only one load average and the free memory.
std::vector<LoadIndex> reported_indices(const NodeUse& node) {
  auto indices = built_in_indices({}, node.reserved_memory);
  for (auto& index : indices) {
    index.value = "-";
    if (index.name == "r1m" && node.load) index.value = tenths(*node.load);
    if (index.name == "mem" && node.free_memory) index.value = host_size(*node.free_memory);
  }
  return indices;
}

}  // namespace

std::vector<HostView> hosts_named(const Words& named) {
  const auto site = settings_in_force(Instance::from_environment()).lsf;
  const auto backend = open_backend();
  const auto cluster = backend->cluster();
  Words names;
  for (const auto& name : named) names.push_back(host_named(name, cluster));
  std::vector<HostView> hosts;
  if (!cluster) {
    hosts.push_back(view_of_machine(*backend));
    hosts[0].site = site;
    return hosts;
  }
  const auto jobs = backend->jobs({.without_waiting = true, .overview = true});
  for (const auto& node : cluster->nodes) {
    if (!names.empty() && std::ranges::count(names, node.name) == 0) continue;
    hosts.emplace_back(view_of_node(node, jobs)).site.gpu_resources = site.gpu_resources;
  }
  return hosts;
}

std::vector<LoadIndex> measure_load_indices(const HostView& host) {
  auto indices = host.node ? reported_indices(*host.node)
                           : built_in_indices(os::measure_host_load(Milliseconds(100)), host.reserved_memory);
  auto names = host.site.gpu_resources;
  std::erase(names, "gpu");
  names.insert(names.begin(), "gpu");
  for (const auto& name : names) {
    indices.push_back({name, std::max(static_cast<int>(name.size()), 6), tenths(host.free_gpus),
                       tenths(host.reserved_gpus)});
  }
  return indices;
}

std::string index_cells(const std::vector<LoadIndex>& indices, std::string LoadIndex::* member) {
  std::string cells;
  for (const auto& index : indices) cells += fmt::format(" {:>{}}", index.*member, index.width);
  return cells;
}

Switches refused_host_options() {
  constexpr std::string_view see_gpus = "`gpuq gpus` and `gpu-info` list the cards";
  return {refused("gpu", see_gpus), refused("gpuload", see_gpus), refused("R", "name the hosts instead"),
          refused("s", "gpuq has no shared resources")};
}

}  // namespace gpuq::lsf::query
