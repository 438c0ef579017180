#pragma once

// Which jobs a command line means.

#include <set>

#include "backend/backend.h"
#include "backend/cluster.h"
#include "dialect/lsf/query/invocation.h"
#include "dialect/lsf/query/job_view.h"

namespace gpuq::lsf::query {

struct Selection {
  std::vector<JobRef> named{};
  bool zero_named = false;  // Job 0 stands for all that pass the filters.

  std::optional<std::string> user{};  // Or "all". If absent, the caller, unless jobs are named.
  std::optional<std::string> queue{};
  std::optional<std::string> host{};
  std::optional<std::string> name{};
  std::optional<std::string> description{};
  std::optional<std::string> project{};
  std::optional<std::string> group{};

  std::set<Status> statuses{};           // Empty for any.
  std::optional<Time> finished_since{};  // Finished jobs that are not named count only from then on.
  bool overview = false;                 // As in JobQuery.

  // Parses the command line, with -u, -q, -m, -J, -Jd, -P and -g added to the command's own options.
  // An operand is "7", "12[3-5]", or several of those with commas between.
  void read(const Invocation& invocation, const Manual& manual, Switches switches);

  // A flag that adds some statuses to those wanted.
  Switch status_flag(std::string_view flag_name, std::string_view help, const std::set<Status>& added);

  bool has_filters() const { return user || queue || host || name || description || project || group; }
};

struct Found {
  std::vector<JobRecord> jobs{};  // Oldest first, with an array's records together.
  std::vector<JobRef> missing{};  // Those named of which nothing passes.
};

// Fails on a queue or a host that does not exist.
Found find_jobs(const Selection& selection, Backend& backend);

// The host's own spelling of a name given in any case, with or without its domain. Fails if there is none.
std::string host_named(std::string_view name, const std::optional<ClusterUse>& cluster);

// With none configured, any name is a queue.
void check_queue(std::string_view name, const std::vector<QueueRules>& configured);

}  // namespace gpuq::lsf::query
