#include "dialect/submit.h"

#include <cstdio>

#include "dialect/counts.h"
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

Receipt send_draft(Backend& backend, const Draft& draft) {
  const auto asked = draft.submission.spec.request.cpus;
  if (!draft.threads_per_core || !asked) return backend.submit(draft.submission);

  const int used = *draft.threads_per_core;
  int threads = 1;
  for (const auto& core : backend.machine().snapshot.machine.cores)
    threads = std::max(threads, static_cast<int>(core.cpus.size()));
  if (used >= threads) return backend.submit(draft.submission);

  auto submission = draft.submission;
  submission.spec.request.cpus = times(share_of(*asked, used), threads);
  try {
    return backend.submit(submission);
  } catch (const MisfitError& error) {
    auto misfit = error.misfit;
    if (misfit.part != Misfit::Part::Cpus) throw;
    misfit.cause += fmt::format(", and it is to use only {} of each core's {} threads", used, threads);
    misfit.fits = std::to_string(parse_count(misfit.fits, 1) / threads * used);
    throw MisfitError(misfit);
  }
}

Outcome await_outcome(Backend& backend, JobId id) {
  if (std::fflush(stdout) != 0) fail_errno("cannot write the output");
  return backend.wait(id).outcome.value();
}

}  // namespace gpuq
