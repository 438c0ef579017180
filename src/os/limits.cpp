#include "os/limits.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <vector>

#include "os/fd.h"
#include "os/kernel_text.h"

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

// These grant rights, or are counted over all of a user's processes. A job takes only their hard values.
constexpr auto further_limit_names = std::to_array<std::pair<const char*, int>>({
    {"msgqueue", RLIMIT_MSGQUEUE},
    {"nice", RLIMIT_NICE},
    {"rtprio", RLIMIT_RTPRIO},
    {"rttime", RLIMIT_RTTIME},
    {"sigpending", RLIMIT_SIGPENDING},
});

std::vector<std::pair<const char*, int>> all_limit_names() {
  std::vector all(limit_names.begin(), limit_names.end());
  all.insert(all.end(), further_limit_names.begin(), further_limit_names.end());
  return all;
}

std::string read_in_folder(const Fd& folder, const char* name) {
  const Fd file(openat(folder.get(), name, O_RDONLY | O_CLOEXEC));
  return file ? read_all(file.get()) : "";
}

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

std::optional<HardLimits> hard_limits_of(const Peer& process) {
  // Through one descriptor, which cannot pass to another process as the pid can.
  const Fd folder(open(fmt::format("/proc/{}", process.pid).c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  const auto values = hard_limits_in(read_in_folder(folder, "limits"));
  const auto ids = fmt::format("\nUid:\t{0}\t{0}\t{0}\t", process.uid);
  if (values.size() < RLIM_NLIMITS || read_in_folder(folder, "status").find(ids) == std::string::npos)
    return std::nullopt;
  HardLimits limits;
  for (const auto& [name, resource] : all_limit_names()) limits[name] = values[resource];
  return limits;
}

void set_hard_limits(const HardLimits& limits) {
  for (const auto& [name, resource] : all_limit_names()) {
    const auto found = limits.find(name);
    if (found == limits.end()) continue;
    rlimit limit{};
    getrlimit(resource, &limit);
    limit = {std::min<rlim_t>(limit.rlim_cur, found->second), found->second};
    setrlimit(resource, &limit);
  }
}

void lift_soft_limits() {
  for (const auto& [name, resource] : limit_names) {
    // The stack's limit also decides the memory layout of every program started from here.
    if (resource != RLIMIT_STACK) set_soft_limit(resource, RLIM_INFINITY);
  }
}

}  // namespace gpuq::os
