#include "dialect/slurm/submission.h"

#include <fmt/chrono.h>

#include "dialect/slurm/shards.h"
#include "dialect/submit.h"
#include "job/units.h"
#include "os/environment.h"
#include "os/local_time.h"
#include "syntax/amounts.h"
#include "syntax/terminal.h"

namespace gpuq::slurm {
namespace {

constexpr std::string_view no_such_node = "Requested node configuration is not available";

// Fewer tasks if that will do, since their size is often tuned to the program.
std::string fewer_cpus(const Translation& translation, int most) {
  const auto& shape = translation.shape;
  if (translation.job.least_cpus > most) return fmt::format("--mincpus={}", most);
  const int per_task = divide_up(shape.cpus.value_or(1), shape.tasks.value_or(1));
  if (per_task > most || (!shape.cpus_per_task && per_task > 1))
    return fmt::format("--ntasks=1 --cpus-per-task={}", most);
  return fmt::format("--nodes=1 --ntasks={} --cpus-per-task={}", most / per_task, per_task);
}

std::string fix_for(const Misfit& misfit, const Translation& translation) {
  using enum Misfit::Part;
  const auto& request = translation.draft.submission.spec.request;
  const auto& fits = misfit.fits;
  const auto type = request.gpu_type.empty() || fits == "0" ? "" : request.gpu_type + ":";
  switch (misfit.part) {
    case Gpus: return fmt::format("--gres=gpu:{}{}", type, fits);
    case GpuType:
      if (request.card_parts > 0) return shell_quote("--gres=" + shards_text(request.card_parts, fits));
      return shell_quote(fmt::format("--gres=gpu:{}:{}", fits, request.gpus));
    case GpuMemory: return fmt::format("the line `#GPUQ --gpu-memory={}`", fits);
    case Links: return fmt::format("the line `#GPUQ --links={}`", fits);
    case Cpus: return fewer_cpus(translation, parse_count(fits, 1));
    case TimeLimit: return fmt::format("--time={}", parse_duration(fits) / std::chrono::minutes(1));
    case Queue: return shell_quote("--partition=" + fits);
    case Dependency:
    case Limit:
    case Memory: break;
  }
  return fmt::format("--mem={}M", parse_size(fits) / mebibyte);
}

std::string_view slurms_words_for(Misfit::Part part) {
  switch (part) {
    case Misfit::Part::Queue: return "Invalid partition name specified";
    case Misfit::Part::TimeLimit: return "Requested time limit is invalid (missing or exceeds some limit)";
    case Misfit::Part::Dependency: return "Job dependency problem";
    case Misfit::Part::Limit:
      return "Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)";
    default: return no_such_node;
  }
}

}  // namespace

std::string explain_misfit(const Misfit& misfit, const Translation& translation) {
  const auto fix =
      misfit.fits.empty() ? "" : fmt::format(" Override it with {}.", fix_for(misfit, translation));
  return fmt::format("{}: {}.{}", slurms_words_for(misfit.part), misfit.cause, fix);
}

Receipt submit_job(Command command, Backend& backend, const Translation& translation) {
  const auto& [job, shape, draft] = translation;
  const auto name = name_of(command);
  if (!job.quiet) tell_all(name, "notice", draft.notices);
  tell_all(name, "warning", draft.warnings);
  if (!draft.too_wide.empty()) throw Rejection(fmt::format("{}: {}", no_such_node, draft.too_wide));
  try {
    auto receipt = send_draft(backend, draft);
    if (!job.quiet) tell_all(name, "notice", receipt.notices);
    return receipt;
  } catch (const MisfitError& error) {
    if (error.misfit.part == Misfit::Part::Queue)
      tell(name, "error", "invalid partition specified: " + draft.submission.spec.queue);
    throw Rejection(explain_misfit(error.misfit, translation));
  } catch (const Error& error) {
    throw Rejection(error.what());
  }
}

int try_job(Command command, Backend& backend, const Translation& translation) {
  try {
    const auto receipt = submit_job(command, backend, translation);
    const auto& spec = translation.draft.submission.spec;
    const auto start = std::max(current_time(), spec.not_before.value_or(Time()));
    if (!translation.job.quiet)
      tell(name_of(command), "notice", "the time is the earliest allowed, however busy the queue is");
    fmt::print(stderr, "{}: Job {} to start at {:%FT%T} using {} processors on nodes {} in partition {}\n",
               name_of(command), receipt.id, os::local_time(start),
               spec.request.cpus.value_or(std::max(spec.request.gpus, 1)), os::host_name(),
               printable(receipt.queue));
    return 0;
  } catch (const Rejection& error) {
    fmt::print(stderr, "allocation failure: {}\n", printable(error.what()));
    return 1;
  }
}

}  // namespace gpuq::slurm
