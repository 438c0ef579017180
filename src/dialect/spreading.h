#pragma once

#include "job/spec.h"
#include "md/replicas.h"
#include "syntax/text.h"

namespace gpuq {

// Whether a job of so many tasks, which names no number of nodes, may lie on several where one is too small.
inline bool may_spread(const Submission& submission, int tasks) {
  if (submission.spec.request.gpus == 0) return tasks > 1;
  const auto& payload = submission.payload;
  return md::runs_replicas(payload.script) || md::runs_replicas(shell_join(payload.arguments));
}

}  // namespace gpuq
