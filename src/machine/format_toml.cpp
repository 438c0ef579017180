#include <algorithm>

#include "machine/assemble.h"
#include "machine/formats.h"
#include "syntax/amounts.h"
#include "syntax/pasted.h"
#include "syntax/toml.h"

namespace gpuq {
namespace {

using GpuSets = std::vector<std::vector<int>>;

TomlValue required(const TomlValue& table, std::string_view key, std::string_view example) {
  const auto value = table.find(key);
  if (!value) table.refuse(fmt::format("{0} is missing; add a line such as `{0} = {1}`", key, example));
  return *value;
}

int integer_or(const TomlValue& table, std::string_view key, int least, int most, int otherwise) {
  const auto value = table.find(key);
  return value ? value->integer(least, most) : otherwise;
}

Bytes memory_size(const TomlValue& value) {
  const Bytes size = value.parsed_by(parse_size);
  if (size < mebibyte) value.refuse("expected at least 1M");
  return size;
}

void add_listed_gpus(Machine& machine, const TomlValue& entry) {
  entry.allow_only({"count", "model", "architecture", "memory", "socket"});
  Gpu gpu;
  if (const auto model = entry.find("model")) gpu.model = plain_punctuation(model->text());
  if (const auto architecture = entry.find("architecture"))
    gpu.architecture = lower_case(architecture->text());
  if (const auto memory = entry.find("memory")) gpu.memory = memory_size(*memory);
  const int last_socket = machine.cores.back().socket;
  seat(gpu,
       last_socket > 0 ? required(entry, "socket", "0").integer(0, last_socket)
                       : integer_or(entry, "socket", 0, 0, 0),
       machine);
  machine.gpus.insert(machine.gpus.end(), integer_or(entry, "count", 1, max_machine_gpus, 1), gpu);
  if (machine.gpus.size() > max_machine_gpus) {
    entry.refuse(fmt::format("a machine can have at most {} GPUs", max_machine_gpus));
  }
}

GpuSets gpu_sets(const std::optional<TomlValue>& list, const Machine& machine) {
  GpuSets sets;
  if (!list) return sets;
  for (const auto& group : list->items()) {
    if (!group.is_list()) group.refuse("expected lists of GPU numbers, as in [[0, 1], [2, 3]]");
    if (machine.gpus.empty()) group.refuse("there are no GPUs to link; add them under [[gpus]]");
    auto& set = sets.emplace_back();
    for (const auto& gpu : group.items())
      set.push_back(gpu.integer(0, static_cast<int>(machine.gpus.size()) - 1));
    std::ranges::sort(set);
    if (set.size() < 2 || std::ranges::adjacent_find(set) != set.end()) {
      group.refuse("a group needs two or more GPUs, each named once");
    }
  }
  return sets;
}

bool in_one_set(const GpuSets& sets, int first, int second) {
  return std::ranges::any_of(sets, [&](const auto& set) {
    return std::ranges::binary_search(set, first) && std::ranges::binary_search(set, second);
  });
}

}  // namespace

Machine read_machine_toml(std::string_view text, const std::string& source) {
  const auto file = TomlValue::parse(text, source);
  file.allow_only({"sockets", "cores_per_socket", "threads_per_core", "memory", "p2p", "nvlink", "gpus"});

  const int sockets = integer_or(file, "sockets", 1, 64, 1);
  const int threads = integer_or(file, "threads_per_core", 1, 8, 1);
  const int cores = required(file, "cores_per_socket", "16").integer(1, max_machine_cpus / sockets / threads);
  Machine machine{.memory = memory_size(required(file, "memory", "\"128G\""))};
  add_cores(machine, sockets, cores, threads);

  if (const auto gpus = file.find("gpus")) {
    for (const auto& entry : gpus->items()) add_listed_gpus(machine, entry);
  }
  const auto p2p = gpu_sets(file.find("p2p"), machine);
  const auto nvlink = gpu_sets(file.find("nvlink"), machine);
  link_gpus(machine, [&](int first, int second) {
    const bool same_socket = machine.gpus[first].socket == machine.gpus[second].socket;
    return Link{.path = same_socket ? PciPath::NumaNode : PciPath::CrossSocket,
                .nvlinks = in_one_set(nvlink, first, second) ? 1 : 0,
                .p2p = in_one_set(p2p, first, second),
                .same_socket = same_socket};
  });
  return machine;
}

}  // namespace gpuq
