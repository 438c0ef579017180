#pragma once

// How jobs are written as JSON, to the socket and the supervisor's files. Member names, state names and the
// order of all enumerations are part of those formats and of the packed one in job/packed.h.

#include <nlohmann/json_fwd.hpp>

#include "job/queue_rules.h"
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
GPUQ_DECLARE_JSON(Indices::Run);
GPUQ_DECLARE_JSON(Indices);
GPUQ_DECLARE_JSON(JobRef);
GPUQ_DECLARE_JSON(Comparison);
GPUQ_DECLARE_JSON(Condition);
GPUQ_DECLARE_JSON(JobSignal);
GPUQ_DECLARE_JSON(TimeWarning);
GPUQ_DECLARE_JSON(MailWishes);
GPUQ_DECLARE_JSON(Rank);
GPUQ_DECLARE_JSON(Limits);
GPUQ_DECLARE_JSON(LimitKind);
GPUQ_DECLARE_JSON(Drain);
GPUQ_DECLARE_JSON(QueueRules);
GPUQ_DECLARE_JSON(ClusterRequest);
GPUQ_DECLARE_JSON(JobSpec);
GPUQ_DECLARE_JSON(StopSignal);
GPUQ_DECLARE_JSON(ClosingReport::Passage);
GPUQ_DECLARE_JSON(ClosingReport);
GPUQ_DECLARE_JSON(Payload);
GPUQ_DECLARE_JSON(Submission);
GPUQ_DECLARE_JSON(Outcome);
GPUQ_DECLARE_JSON(WaitReason);
GPUQ_DECLARE_JSON(ArrayPart);
GPUQ_DECLARE_JSON(StepRecord);
GPUQ_DECLARE_JSON(CardSummary);
GPUQ_DECLARE_JSON(JobSummary);
GPUQ_DECLARE_JSON(EarlierRun);
GPUQ_DECLARE_JSON(Suspension);
GPUQ_DECLARE_JSON(Owner);
GPUQ_DECLARE_JSON(JobRecord);

}  // namespace gpuq
