#include "step/cores.h"

#include <algorithm>
#include <map>

namespace gpuq::step {
namespace {

// A core goes by the number of its first thread.
std::map<int, int> cores_of(const std::vector<int>& cpus, const Path& sysfs) {
  std::map<int, int> cores;
  for (const int cpu : cpus) {
    const auto threads =
        os::try_read_file(sysfs / ("cpu" + std::to_string(cpu)) / "topology/thread_siblings_list");
    cores[cpu] = threads && !threads->empty() ? std::stoi(*threads) : cpu;
  }
  return cores;
}

}  // namespace

std::vector<int> core_by_core(std::vector<int> cpus, const Path& sysfs) {
  const auto cores = cores_of(cpus, sysfs);
  std::ranges::sort(cpus, {}, [&](int cpu) { return std::pair(cores.at(cpu), cpu); });
  return cpus;
}

std::vector<int> one_per_core(std::vector<int> cpus, const Path& sysfs) {
  const auto cores = cores_of(cpus, sysfs);
  cpus.erase(std::ranges::unique(cpus, {}, [&](int cpu) { return cores.at(cpu); }).begin(), cpus.end());
  return cpus;
}

}  // namespace gpuq::step
