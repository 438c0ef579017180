#include "dialect/lsf/translate.h"

#include <fmt/format.h>

#include "dialect/counts.h"
#include "job/pattern.h"
#include "os/environment.h"
#include "os/file.h"

namespace gpuq::lsf {
namespace {

// LSB_HOSTS has a word for each slot, and like LSF's it is left out where that would be huge.
constexpr int most_slots_listed = 4096;

OutputFile output_file(const File& file, const Path& folder, std::string_view extension) {
  const auto name = literal_pattern(file.name);
  std::string pattern;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (name[at] == '%' && (name[at + 1] == 'J' || name[at + 1] == 'I')) {
      pattern += name[++at] == 'J' ? "{id}" : "0";
    } else {
      pattern += name[at];
    }
  }
  std::error_code not_a_folder;
  if (name.ends_with('/') || is_directory(folder / file.name, not_a_folder)) {
    pattern = Path(pattern) / fmt::format("{{id}}.{}", extension);
  }
  return {pattern, file.append};
}

int host_count(const Job& job) {
  const auto per_host = job.requirements ? job.requirements->slots_per_host : std::nullopt;
  return job.hosts.value_or(per_host ? share_of(job.slots.value_or(1), *per_host) : 1);
}

// All but memory, which LSF reserves and limits separately.
JobOptions as_job_options(const Job& job, const JobOptions& overrides) {
  JobOptions options{.time = job.time, .name = job.name, .folder = job.folder, .hold = job.hold};
  if (job.slots) options.cpus = share_of(*job.slots, host_count(job));
  auto gpus = job.requirements ? job.requirements->gpus : std::nullopt;
  if (job.gpu) {
    gpus = job.gpu->count;
    options.gpu_type = job.gpu->model;
    options.gpu_memory = job.gpu->memory;
    options.links = job.gpu->links;
  }
  if (gpus) options.gpus = times(gpus->per_slot ? options.cpus.value_or(1) : 1, gpus->amount);
  const Path folder = overrides.folder.value_or(job.folder.value_or("."));
  if (job.output) options.output = output_file(*job.output, folder, "out");
  if (job.errors) options.errors = output_file(*job.errors, folder, "err");
  return options;
}

void set_memory(const Job& job, JobSpec& spec) {
  if (job.memory_limit > 0) spec.memory_limit = job.memory_limit;
  const auto memory = job.requirements ? job.requirements->memory : std::nullopt;
  if (!memory || memory->amount == 0) return;
  spec.request.memory = times_size(memory->per_slot ? spec.request.cpus.value_or(1) : 1, memory->amount);
}

void set_variables(const Job& job, Submission& submission) {
  const auto& spec = submission.spec;
  const int slots = spec.request.cpus.value_or(1);
  auto& variables = submission.payload.variables;
  variables = {
      {"LSB_JOBID", "{id}"},
      {"LSB_BATCH_JID", "{id}"},
      {"LSB_JOBINDEX", "0"},
      {"LSB_JOBNAME", "{name}"},
      {"LSB_QUEUE", "{queue}"},
      {"LSB_MCPU_HOSTS", fmt::format("{{host}} {}", slots)},
      {"LSB_DJOB_NUMPROC", fmt::to_string(slots)},
      {"LSB_MAX_NUM_PROCESSORS", fmt::to_string(slots)},
      {"LSB_SUB_HOST", literal_pattern(os::host_name())},
      {"LSB_PROJECT_NAME", literal_pattern(job.project.value_or("default"))},
      {"LSB_OUTPUTFILE", spec.output.pattern},
      {"LS_SUBCWD", literal_pattern(std::filesystem::current_path().native())},
  };
  if (spec.errors) variables["LSB_ERRORFILE"] = spec.errors->pattern;
  if (slots <= most_slots_listed)
    variables["LSB_HOSTS"] = fmt::to_string(fmt::join(Words(slots, "{host}"), " "));
}

// LSF names a job after its command.
std::string_view first_command(const Script& script) {
  for (const auto line : split(script.text, '\n')) {
    if (!trim(line).empty() && !trim(line).starts_with('#')) return trim(line);
  }
  return "bsub";
}

std::string fix_for(const Misfit& misfit, const Request& request) {
  using enum Misfit::Part;
  const auto& fits = misfit.fits;
  switch (misfit.part) {
    case Gpus:
      return fmt::format("{}Override it with -gpu num={}",
                         request.cpus > 1 ? "A count in rusage[] is for each slot. " : "", fits);
    case GpuType:
      return "Override it with -gpu " + shell_quote(fmt::format("num={}:gmodel={}", request.gpus, fits));
    case GpuMemory: return fmt::format("Override it with -gpu num={}:gmem={}", request.gpus, fits);
    case Links: return fmt::format("Override it with -gpu num={}:glink=no", request.gpus);
    case Cpus: return fmt::format("Override it with -n {}", fits);
    case TimeLimit:
      return fmt::format("Override it with -W {}", parse_duration(fits) / std::chrono::minutes(1));
    case Queue: return fmt::format("Override it with -q {}", fits);
    case Dependency:
    case Memory: break;
  }
  // A -R on the command line would discard the script's others, its GPUs among them.
  return fmt::format("Lower it to rusage[mem={}]", fits);
}

}  // namespace

Draft translate(Source source, const Job& command_line) {
  auto& remarks = source.remarks;
  const auto job = merged(read_directives(source.script, remarks), command_line);
  auto own = without(read_gpuq_lines(source.script, remarks), as_job_options(command_line, {}));
  if (command_line.memory_limit || (command_line.requirements && command_line.requirements->memory))
    own.memory.reset();
  const auto overrides = overlay(own, source.overrides);
  const auto options = overlay(as_job_options(job, overrides), overrides);
  notice_unread_directives(source.script, "BSUB", remarks);
  if (!options.output)
    remarks.notice("there is no -o, so the output goes to lsf-%J.out (%J is the job's number), not to mail");

  auto draft = draft_for(source, "lsf", first_command(source.script));
  auto& spec = draft.submission.spec;
  spec.queue = job.queue.value_or("");
  spec.queue.resize(std::min(spec.queue.find(' '), spec.queue.size()));  // The first of a list.
  spec.output = {"lsf-{id}.out"};
  finish_draft(draft, options, source);
  if (!overrides.memory) set_memory(job, spec);
  set_variables(job, draft.submission);
  if (host_count(job) > 1) {
    draft.too_wide =
        fmt::format("the job asks for {} hosts, but gpuq runs it on one machine. {}", host_count(job),
                    job.hosts ? "Override it with `bsub -nnodes 1`." : "Change its span to span[hosts=1].");
  }
  draft.wait = job.wait;
  return draft;
}

std::string explain_misfit(const Misfit& misfit, const Request& request) {
  const auto* heading = misfit.part == Misfit::Part::Cpus ? "Too many processors requested: " : "";
  return fmt::format("{}{}{}", heading, misfit.cause,
                     misfit.fits.empty() ? "" : ". " + fix_for(misfit, request));
}

}  // namespace gpuq::lsf
