#include "step/cores.h"

#include <algorithm>
#include <map>

#include "os/kernel_text.h"

namespace gpuq::step {
namespace {

// A core goes by the number of its first thread.
std::map<int, std::int64_t> cores_of(const std::vector<int>& cpus, const Path& sysfs) {
  std::map<int, std::int64_t> cores;
  for (const int cpu : cpus) {
    const auto threads =
        os::try_read_file(sysfs / ("cpu" + std::to_string(cpu)) / "topology/thread_siblings_list");
    const auto first = os::leading_numbers(threads.value_or(""));
    cores[cpu] = first.empty() ? cpu : first[0];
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
