#pragma once

#include "dialect/draft.h"
#include "fuzz/target.h"
#include "job/pattern.h"
#include "job/record.h"

namespace gpuq::fuzz {

// What holds of a job in any dialect.
inline void check_draft(const Draft& draft) {
  const auto& spec = draft.submission.spec;
  const auto& request = spec.request;
  require(request.gpus >= 0 && request.cpus.value_or(1) >= 1 && request.memory.value_or(0) >= 0,
          "a job asks for no less than nothing");
  require_success("a job's file names and variables can be filled in", [&] {
    const JobRecord job{.spec = spec};
    for (const auto& pattern : {spec.output.pattern, spec.errors.value_or(OutputFile{}).pattern,
                                spec.input.value_or(""), spec.own_folder})
      expand(pattern, job);
    for (const auto& [name, pattern] : draft.submission.payload.variables) expand(pattern, job);
  });
}

}  // namespace gpuq::fuzz
