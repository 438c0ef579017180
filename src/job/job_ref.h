#pragma once

#include <optional>
#include <string>

#include "job/indices.h"
#include "job/units.h"

namespace gpuq {

// What a user means by a job. An array's number stands for all of its tasks, unless some are named.
struct JobRef {
  JobRef() = default;
  JobRef(JobId job, std::optional<Indices> some = {}) : id(job), tasks(std::move(some)) {}
  bool operator==(const JobRef&) const = default;

  JobId id{};
  std::optional<Indices> tasks{};
};

// "7", "137_4" or "137_[3-6]".
std::string label_of(const JobRef& job);

}  // namespace gpuq
