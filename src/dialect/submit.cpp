#include "dialect/submit.h"

#include <cstdio>

#include "syntax/terminal.h"

namespace gpuq {

Words all_remarks(const Draft& draft) {
  auto all = draft.notices;
  all.insert(all.end(), draft.warnings.begin(), draft.warnings.end());
  return all;
}

void tell_all(std::string_view program, std::string_view label, const Words& texts) {
  for (const auto& text : texts) tell(program, label, text);
}

Outcome await_outcome(Backend& backend, JobId id) {
  if (std::fflush(stdout) != 0) fail_errno("cannot write the output");
  return backend.wait(id).outcome.value();
}

}  // namespace gpuq
