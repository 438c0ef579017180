#include "os/affinity.h"

#include <sched.h>

#include <array>
#include <cstring>

namespace gpuq::os {
namespace {

// One cpu_set_t holds 1024 CPUs; Linux can be built for 8192.
using CpuMask = std::array<cpu_set_t, 8>;

}  // namespace

bool bind_to(const std::vector<int>& cpus) {
  CpuMask mask{};
  for (const int cpu : cpus) CPU_SET_S(cpu, sizeof mask, mask.data());
  return sched_setaffinity(0, sizeof mask, mask.data()) == 0;
}

std::vector<int> allowed_cpus(pid_t thread) {
  CpuMask mask{};
  if (sched_getaffinity(thread, sizeof mask, mask.data()) != 0) return {};
  const std::size_t count = CPU_COUNT_S(sizeof mask, mask.data());
  std::vector<int> cpus;
  for (int cpu = 0; cpus.size() < count; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

std::vector<int> unbind() {
  CpuMask mask;
  std::memset(mask.data(), 0xFF, sizeof mask);
  sched_setaffinity(0, sizeof mask, mask.data());
  return allowed_cpus();
}

}  // namespace gpuq::os
