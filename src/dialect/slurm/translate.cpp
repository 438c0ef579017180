#include "dialect/slurm/translate.h"

#include "dialect/counts.h"
#include "dialect/slurm/file_pattern.h"
#include "dialect/slurm/variables.h"
#include "syntax/amounts.h"

namespace gpuq::slurm {
namespace {

JobOptions as_job_options(const Job& job, const Shape& shape) {
  JobOptions options{.gpus = shape.gpus,
                     .cpus = shape.cpus,
                     .memory = shape.memory,
                     .time = job.time,
                     .name = job.name,
                     .folder = job.folder,
                     .hold = job.hold};
  if (job.gpus_per_task && !job.gpus_per_task->type.empty()) options.gpu_type = job.gpus_per_task->type;
  if (job.gpus && !job.gpus->amount.type.empty()) options.gpu_type = job.gpus->amount.type;
  if (job.output) options.output = {file_pattern(*job.output), job.append};
  if (job.errors) options.errors = {file_pattern(*job.errors), job.append};
  return options;
}

void notice_surprises(const Job& job, const Shape& shape, Remarks& remarks) {
  if (job.nodes > shape.nodes) {
    remarks.notice(fmt::format("{} cannot use {} nodes, so the job asks for {}", count_of(*job.tasks, "task"),
                               *job.nodes, shape.nodes));
  }
  if (shape.memory == 0)
    remarks.notice("a memory size of 0 sets no limit, but does not reserve the whole machine");
  if (job.cpus && job.cpus->per == Per::Gpu && shape.gpus.value_or(0) == 0) {
    remarks.notice("--cpus-per-gpu has no effect: the job asks for no GPU");
  }
  const bool counted = !job.cpus && !shape.tasks && (job.sockets_per_node || job.cores_per_socket);
  if (!counted && (job.sockets_per_node || job.cores_per_socket || job.threads_per_core)) {
    remarks.notice(fmt::format("socket, core and thread counts have no effect here: {}", reason::binding));
  }
}

// Fewer tasks if that will do, since their size is often tuned to the program.
std::string fewer_cpus(const Shape& shape, int most) {
  const int per_task = share_of(shape.cpus.value_or(1), shape.tasks.value_or(1));
  if (per_task > most || (!shape.cpus_per_task && per_task > 1))
    return fmt::format("--ntasks=1 --cpus-per-task={}", most);
  return fmt::format("--nodes=1 --ntasks={} --cpus-per-task={}", most / per_task, per_task);
}

std::string fix_for(const Misfit& misfit, const Request& request, const Shape& shape) {
  using enum Misfit::Part;
  const auto& fits = misfit.fits;
  const auto type = request.gpu_type.empty() || fits == "0" ? "" : request.gpu_type + ":";
  switch (misfit.part) {
    case Gpus: return fmt::format("--gres=gpu:{}{}", type, fits);
    case GpuType: return shell_quote(fmt::format("--gres=gpu:{}:{}", fits, request.gpus));
    case GpuMemory: return fmt::format("the line `#GPUQ --gpu-memory={}`", fits);
    case Links: return fmt::format("the line `#GPUQ --links={}`", fits);
    case Cpus: return fewer_cpus(shape, parse_count(fits, 1));
    case TimeLimit: return fmt::format("--time={}", parse_duration(fits) / std::chrono::minutes(1));
    case Queue: return "--partition=" + fits;
    case Dependency:
    case Memory: break;
  }
  return fmt::format("--mem={}M", parse_size(fits) / mebibyte);
}

}  // namespace

Translation translate(Source source, const Settings& command_line) {
  auto& remarks = source.remarks;
  const auto job = with_settings(read_directives(source.script, remarks), command_line, remarks);
  const auto typed = with_settings({}, command_line, remarks);
  const auto own =
      without(read_gpuq_lines(source.script, remarks), as_job_options(typed, shape_of(typed, {})));
  const auto overrides = overlay(own, source.overrides);
  const auto shape = shape_of(job, overrides);
  notice_surprises(job, shape, remarks);
  notice_unread_directives(source.script, "SBATCH", remarks);

  auto draft = draft_for(source, "slurm", job.wrap ? "wrap" : "sbatch");
  auto& spec = draft.submission.spec;
  if (job.wrap) spec.command = as_label(*job.wrap);
  spec.queue = job.partition.value_or("");
  spec.output = {"slurm-{id}.out"};
  finish_draft(draft, overlay(as_job_options(job, shape), overrides), source);
  spec.output.append = job.append;
  if (spec.errors) spec.errors->append = job.append;
  set_variables(job, shape, draft.submission);
  if (shape.nodes > 1) {
    draft.too_wide = fmt::format(
        "the job asks for {} nodes, but gpuq runs it on one machine. Override it with `sbatch --nodes=1`.",
        shape.nodes);
  }
  draft.wait = job.wait;
  return {job, shape, std::move(draft)};
}

std::string explain_misfit(const Misfit& misfit, const Translation& translation) {
  const auto& request = translation.draft.submission.spec.request;
  const auto fix = misfit.fits.empty()
                       ? ""
                       : fmt::format(" Override it with {}.", fix_for(misfit, request, translation.shape));
  return fmt::format("Requested node configuration is not available: {}.{}", misfit.cause, fix);
}

}  // namespace gpuq::slurm
