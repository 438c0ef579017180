#pragma once

#include "dialect/translate.h"
#include "job/pattern.h"
#include "support/expect.h"

namespace gpuq::test {

using testing::AllOf;
using testing::Contains;

// What `gpuq submit job.sh` makes of this text.
inline Draft draft_of(std::string_view script, const JobOptions& overrides = {}) {
  return translate_script({.script = make_script("job.sh", script), .overrides = overrides});
}

inline Request request_of(std::string_view script) {
  return draft_of(script).submission.spec.request;
}

// A pattern as job 7, named md, would see it on cards 2 and 3 of the host n1.
inline std::string as_job_7(std::string_view pattern, const std::string& queue = "") {
  return expand(pattern, {.id = JobId{7},
                          .host = "n1",
                          .spec = {.name = "md", .queue = queue},
                          .allocation = Allocation{.gpus = {2, 3}, .cpus = {0, 1, 2, 3}}});
}

inline std::optional<std::string> variable_in(const Draft& draft, const std::string& name) {
  const auto& variables = draft.submission.payload.variables;
  return variables.contains(name) ? std::optional(as_job_7(variables.at(name), draft.submission.spec.queue))
                                  : std::nullopt;
}

}  // namespace gpuq::test
