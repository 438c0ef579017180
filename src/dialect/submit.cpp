#include "dialect/submit.h"

#include <set>

#include "dialect/counts.h"
#include "syntax/terminal.h"

namespace gpuq {
namespace {

// The counts of threads that this machine's cores have.
std::set<int> core_sizes(Backend& backend) {
  std::set<int> sizes;
  for (const auto& core : backend.machine().snapshot.machine.cores)
    sizes.insert(static_cast<int>(core.cpus.size()));
  return sizes.empty() ? std::set{1} : sizes;
}

// A job gets whole cores, and one for each GPU unless it names CPUs.
int most_cpus_given(const Request& request, const std::set<int>& core_sizes) {
  const int largest = *core_sizes.rbegin();
  if (!request.cpus) return std::max(request.gpus, 1) * largest;
  return core_sizes.size() == 1 ? round_up(*request.cpus, largest) : *request.cpus + largest - 1;
}

}  // namespace

Words all_remarks(const Draft& draft) {
  auto all = draft.notices;
  all.insert(all.end(), draft.warnings.begin(), draft.warnings.end());
  return all;
}

Receipt send_draft(Backend& backend, const Draft& draft) {
  const auto asked = draft.submission.spec.request.cpus;
  auto submission = draft.submission;
  if (draft.settle) draft.settle(submission, backend);
  if (!(draft.threads_per_core && asked) && !draft.memory_per_cpu)
    return backend.submit(std::move(submission));

  const auto sizes = core_sizes(backend);
  const int threads = *sizes.rbegin();
  const int used = asked ? std::min(threads, draft.threads_per_core.value_or(threads)) : threads;
  auto& request = submission.spec.request;
  if (used < threads) request.cpus = times(divide_up(*asked, used), threads);
  if (draft.memory_per_cpu)
    request.memory = submission.spec.memory_limit =
        times_size(most_cpus_given(request, sizes), *draft.memory_per_cpu);
  try {
    return backend.submit(std::move(submission));
  } catch (const MisfitError& error) {
    auto misfit = error.misfit;
    if (misfit.part != Misfit::Part::Cpus || used == threads) throw;
    misfit.cause += fmt::format(", and it is to use only {} of each core's {} threads", used, threads);
    misfit.fits = std::to_string(parse_count(misfit.fits, 1) / threads * used);
    throw MisfitError(misfit);
  }
}

Outcome await_outcome(Backend& backend, JobId id) {
  flush_stdout();
  return backend.wait(id).outcome.value();
}

}  // namespace gpuq
