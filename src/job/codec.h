#pragma once

// How jobs are written to the store, the socket and the supervisor's files. Member names and state
// names are part of those formats.

#include <nlohmann/json_fwd.hpp>

#include "job/record.h"

namespace gpuq {

#define GPUQ_DECLARE_JSON(Type)                          \
  void to_json(nlohmann::json& json, const Type& value); \
  void from_json(const nlohmann::json& json, Type& value) /* NOLINT(bugprone-macro-parentheses) */

GPUQ_DECLARE_JSON(JobState);
GPUQ_DECLARE_JSON(Links);
GPUQ_DECLARE_JSON(Request);
GPUQ_DECLARE_JSON(Misfit);
GPUQ_DECLARE_JSON(Allocation);
GPUQ_DECLARE_JSON(OutputFile);
GPUQ_DECLARE_JSON(JobSpec);
GPUQ_DECLARE_JSON(Payload);
GPUQ_DECLARE_JSON(Submission);
GPUQ_DECLARE_JSON(Outcome);
GPUQ_DECLARE_JSON(WaitReason);
GPUQ_DECLARE_JSON(JobRecord);

}  // namespace gpuq
