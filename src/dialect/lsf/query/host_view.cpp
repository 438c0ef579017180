#include "dialect/lsf/query/host_view.h"

#include <fmt/format.h>

#include <algorithm>

#include "config/instance.h"
#include "config/settings_in_force.h"
#include "dialect/lsf/query/selection.h"
#include "dialect/lsf/query/values.h"
#include "os/host_load.h"

namespace gpuq::lsf::query {

HostView::HostView(const Words& named)
    : name(os::host_name()), site(settings_in_force(Instance::from_environment()).lsf) {
  std::ranges::for_each(named, check_host);
  const auto backend = open_backend();
  const auto use = backend->machine();
  drain = use.drain;
  memory = use.snapshot.machine.memory;
  for (const auto& core : use.snapshot.machine.cores) cpus += static_cast<int>(core.cpus.size());
  for (const auto& card : use.gpus) {
    ++gpus;
    if (card.job) ++reserved_gpus;
    if (!card.job && card.obstacle.empty()) ++free_gpus;
  }
  for (const auto& job : backend->jobs({.without_waiting = true})) {
    if (job.state != JobState::Running) continue;
    slots.add_slots(job);
    reserved_cpus += static_cast<int>(job.allocation->cpus.size());
    reserved_memory += job.allocation->memory;
  }
}

std::vector<LoadIndex> measure_load_indices(const HostView& host) {
  const auto load = os::measure_host_load(Milliseconds(100));
  const auto tenths = [](double number) { return fmt::format("{:.1f}", number); };
  std::vector<LoadIndex> indices{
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
      {"mem", 5, host_size(load.available_memory), host_size(host.reserved_memory)},
  };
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
  return {refused("gpu", see_gpus), refused("gpuload", see_gpus),
          refused("R", "there is only one host to select"), refused("s", "gpuq has no shared resources")};
}

}  // namespace gpuq::lsf::query
