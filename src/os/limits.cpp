#include "os/limits.h"

#include <sys/resource.h>

#include <algorithm>
#include <array>

namespace gpuq::os {
namespace {

constexpr auto limit_names = std::to_array<std::pair<const char*, int>>({
    {"as", RLIMIT_AS},
    {"core", RLIMIT_CORE},
    {"cpu", RLIMIT_CPU},
    {"data", RLIMIT_DATA},
    {"fsize", RLIMIT_FSIZE},
    {"memlock", RLIMIT_MEMLOCK},
    {"nofile", RLIMIT_NOFILE},
    {"nproc", RLIMIT_NPROC},
    {"stack", RLIMIT_STACK},
});

void set_soft_limit(int resource, rlim_t wanted) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(wanted, limit.rlim_max);
  setrlimit(resource, &limit);
}

}  // namespace

SoftLimits soft_limits() {
  SoftLimits limits;
  for (const auto& [name, resource] : limit_names) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0) limits[name] = limit.rlim_cur;
  }
  return limits;
}

void set_soft_limits(const SoftLimits& limits) {
  for (const auto& [name, resource] : limit_names) {
    if (const auto found = limits.find(name); found != limits.end()) set_soft_limit(resource, found->second);
  }
}

void lift_soft_limits() {
  for (const auto& [name, resource] : limit_names) {
    // The stack's limit also decides the memory layout of every program started from here.
    if (resource != RLIMIT_STACK) set_soft_limit(resource, RLIM_INFINITY);
  }
}

}  // namespace gpuq::os
