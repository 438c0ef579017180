#pragma once

// How a reason names another job. A task has a number of its own, but users know it as "12_1".

#include <functional>
#include <string>

#include "job/record.h"

namespace gpuq {

using NameOfJob = std::function<std::string(JobId)>;

// Of an array's waiting tasks only the next is in anyone's way, and the list of them all may be very long.
inline std::string name_in_reasons(const JobRecord& job) {
  return label_of(job.array ? JobRef(job.array->id, Indices::of({job.array->tasks.front()})) : job.id);
}

}  // namespace gpuq
