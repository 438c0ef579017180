#include "dialect/lsf/translate.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "backend/backend.h"
#include "dialect/continuation.h"
#include "dialect/counts.h"
#include "dialect/lsf/cluster_request.h"
#include "dialect/lsf/file_names.h"
#include "dialect/lsf/job_report.h"
#include "dialect/lsf/labels.h"
#include "dialect/lsf/variables.h"
#include "job/pattern.h"
#include "os/environment.h"

namespace gpuq::lsf {
namespace {

// From bkill's SIGINT to its SIGTERM.
constexpr Seconds interrupt_grace{10};

int host_count(const Job& job) {
  const auto per_host = job.requirements.slots_per_host;
  if (per_host && !job.hosts) return divide_up(job.slots.value_or(1), *per_host);
  return job.hosts.value_or(job.requirements.hosts.value_or(1));
}

// On each host. gpuq's own --cpus takes the place of -n.
int slot_count(const Job& job, const JobOptions& overrides) {
  return overrides.cpus.value_or(divide_up(job.slots.value_or(1), host_count(job)));
}

int gpus_for(Usage<int> usage, int slots) {
  return times(usage.per_slot ? slots : 1, usage.amount);
}

std::optional<int> reserved_gpus(const Requirements& requirements, int slots) {
  std::optional<int> most;
  for (const auto& [name, usage] : requirements.gpus)
    most = std::max(most.value_or(0), gpus_for(usage, slots));
  return most;
}

bool is_made_for_the_job(std::string_view folder) {
  return name_pattern(folder) != literal_pattern(folder);
}

// All that gpuq's own options can say too, but for memory, which LSF reserves and limits separately.
JobOptions as_job_options(const Job& job, const JobOptions& overrides) {
  const int slots = slot_count(job, overrides);
  const auto& wishes = job.gpu ? job.gpu->wishes : job.requirements.gpu_wishes;
  JobOptions options{
      .gpus = job.gpu ? gpus_for(job.gpu->count, slots) : reserved_gpus(job.requirements, slots),
      .gpu_type = wishes.model,
      .gpu_memory = wishes.memory,
      .links = wishes.links,
      .time = job.time,
      .queue = job.queue,
      .name = job.name,
      .folder = job.folder,
      .array = job.array,
      .nice = job.nice,
      .hold = job.hold};
  options.mps = job.gpu && job.gpu->mps;
  options.nodes = job.hosts;
  options.slurm_options = job.slurm_options;
  const auto [each, whole_cores] = job.requirements.slot_cpus;
  if (job.slots || each > 1 || whole_cores) options.cpus = times(slots, each);
  if (job.prerequisite) options.dependencies.emplace();  // Filled in once the jobs can be looked up.
  const Path folder = overrides.folder.value_or(job.folder.value_or("."));
  const bool is_array = job.array || overrides.array;
  if (job.output) options.output = output_file(*job.output, folder, is_array, "out");
  if (job.errors) options.errors = output_file(*job.errors, folder, is_array, "err");
  return options;
}

// What the script's #GPUQ lines say, less what the command line says again, and then `gpuq submit`'s options.
JobOptions own_options(Source& source, const GivenOptions& command_line, const LsfSettings& site) {
  Remarks said_later;
  const auto typed = job_from({}, command_line, {site, said_later});
  auto own = without(read_gpuq_lines(source.script, source.remarks), as_job_options(typed, {}));
  if (typed.memory_limit || typed.requirements.memory) own.memory.reset();
  return overlay(own, source.overrides);
}

void set_memory(const Job& job, int slots, const LsfSettings& site, JobSpec& spec) {
  const auto usage = job.requirements.memory.value_or(Usage<Bytes>{});
  const auto reserved = times_size(usage.per_slot ? slots : 1, usage.amount);
  if (reserved > 0) spec.request.memory = reserved;
  if (job.memory_limit.value_or(0) == 0) return;
  // Nextflow reserves the whole, and divides -M by the slots.
  const auto for_all_slots = times_size(slots, *job.memory_limit);
  spec.memory_limit =
      site.memory_per_slot ? for_all_slots : std::clamp(reserved, *job.memory_limit, for_all_slots);
}

void set_schedule(const Job& job, JobSpec& spec, Remarks& remarks) {
  spec.request.whole_machine = job.exclusive;
  spec.not_before = job.begin;
  spec.cancel_if_hopeless = job.cancel_if_hopeless;
  if (job.rerunnable) spec.rerun = Rerun::IfInterrupted;
  if (job.warning_signal.has_value() != job.warning_lead.has_value())
    fail("-wa and -wt must be given together");
  if (job.warning_signal)
    spec.time_warning = {{*job.warning_signal, SignalTarget::Everything}, *job.warning_lead};
  if (job.mail.begin || job.mail.end || job.mail.fail)
    spec.mail = job.mail;
  else if (!job.mail.address.empty())
    decline(Support::Noticed, "-u", "only -B, -N and -Ne send mail", remarks);
}

void set_labels(const Job& job, int slots, JobSpec& spec) {
  spec.labels = job.labels;
  spec.labels[label::slots] = std::to_string(slots);
  if (const auto project = os::variable("LSB_DEFAULTPROJECT")) spec.labels.emplace(label::project, *project);
  if (job.interaction != Interaction::None)
    spec.labels[label::interactive] = job.interaction == Interaction::Terminal ? "-Is" : "-I";
}

void notice_gpu_slips(const Job& job, const JobOptions& options, int slots, Remarks& remarks) {
  const auto reserved = reserved_gpus(job.requirements, slots);
  if (job.gpu && reserved && reserved != options.gpus)
    decline(Support::Noticed, "the number of GPUs in rusage[]", "-gpu takes its place", remarks);
  if (job.requirements.selects_by_gpus && !options.gpus && !job.exclusive)
    remarks.notice("select[] reserves nothing, so the job gets no GPU; add rusage[gpu=1] or -gpu num=1");
}

void fit_to_interaction(const Job& job, JobOptions& options, Remarks& remarks) {
  if (job.wait) fail("-K cannot be combined with -I, which waits anyway");
  if (options.array) fail("an interactive job cannot be an array");
  if (options.output || options.errors || job.input)
    decline(Support::Noticed, "-i, -o or -e", "an interactive job has this command's input and output",
            remarks);
  options.output = {"/dev/null"};
  options.errors.reset();
}

void set_ending(int slots, const LsfSettings& site, Submission& submission) {
  auto& payload = submission.payload;
  payload.closing_report = job_report(submission, slots);
  for (const auto state : {JobState::Cancelled, JobState::OutOfMemory})
    payload.stop_signals[std::string(name_of(state))] = {{SIGINT, interrupt_grace}};
  if (site.run_limit_grace > Seconds(0))
    payload.stop_signals[std::string(name_of(JobState::TimedOut))] = {{SIGUSR2, site.run_limit_grace}};
  submission.spec.time_grace = site.run_limit_grace;
}

HostFacts facts_of(const Machine& machine) {
  HostFacts host{
      .name = os::host_name(), .gpus = static_cast<int>(machine.gpus.size()), .memory = machine.memory};
  for (const auto& core : machine.cores) host.cpus += static_cast<int>(core.cpus.size());
  return host;
}

std::string why_too_wide(const Job& job) {
  if (host_count(job) == 1) return "";
  return fmt::format("the job asks for {} hosts, but gpuq runs it on one machine. {}", host_count(job),
                     job.hosts ? "Override it with `bsub -nnodes 1`." : "Change its span to span[hosts=1].");
}

// LSF names a job after its command.
std::string_view first_command(const Script& script) {
  for (const auto line : split(script.text, '\n')) {
    if (!trim(line).empty() && !trim(line).starts_with('#')) return trim(line);
  }
  return "bsub";
}

void choose_output(JobOptions& options, Remarks& remarks) {
  const std::string name = options.array ? "lsf-%J_%I.out" : "lsf-%J.out";
  remarks.notice(
      fmt::format("there is no -o, so the output goes to {} (%J is the job's number), not to mail", name));
  options.output = {name_pattern(name)};
}

}  // namespace

Translation translate(Source source, const GivenOptions& command_line, const LsfSettings& site) {
  const auto directives = directive_options(source.script, source.remarks);
  return translate(std::move(source), directives, command_line, site);
}

Translation translate(Source source, const GivenOptions& directives, const GivenOptions& command_line,
                      const LsfSettings& site) {
  auto& remarks = source.remarks;
  auto job = job_from(directives, command_line, {site, remarks});
  const auto overrides = own_options(source, command_line, site);
  if (overrides.nodes) job.hosts = overrides.nodes;
  auto options = overlay(as_job_options(job, overrides), overrides);
  options.nodes = host_count(job);
  if (!options.queue) options.queue = os::variable("LSB_DEFAULTQUEUE");
  const int slots = slot_count(job, overrides);
  const bool is_batch = job.interaction == Interaction::None;
  if (overrides.dependencies) job.prerequisite.reset();
  if (!is_batch) fit_to_interaction(job, options, remarks);
  if (job.gpu && job.gpu->insists_on_own_cards && options.card_parts > 0) {
    fail(
        "-gpu asks for a card that no other job uses, but --gpus asks to share one. "
        "Drop j_exclusive=yes and mode=exclusive_process, or ask for --gpus 1.");
  }
  notice_gpu_slips(job, options, slots, remarks);
  notice_unread_directives(source.script, "BSUB", remarks);
  if (!options.output) choose_output(options, remarks);

  auto draft = draft_for(source, "lsf", first_command(source.script));
  auto& spec = draft.submission.spec;
  if (job.folder && !overrides.folder && is_made_for_the_job(*job.folder)) {
    spec.own_folder = Path(literal_pattern(spec.folder)) / name_pattern(*job.folder);
    options.folder.reset();
  }
  if (job.input && is_batch) spec.input = name_pattern(*job.input);
  set_schedule(job, spec, remarks);
  set_labels(job, slots, spec);
  finish_draft(draft, options, source);
  if (!overrides.memory) set_memory(job, slots, site, spec);
  set_environment(job, slots, draft.submission);
  if (is_batch)
    set_ending(slots, site, draft.submission);
  else
    spec.rerun = Rerun::Never;
  settle_continuation(draft, source.script);

  if (job.requirements.slot_cpus.whole_cores && !overrides.cpus) draft.threads_per_core = 1;
  if (remarks.for_cluster) {
    set_cluster_request(job, overrides, site, draft);
    job.requirements.selections.clear();
    if (job.prerequisite) job.prerequisite = without_counts_of_all(*job.prerequisite);
  } else {
    draft.too_wide = why_too_wide(job);
  }
  draft.wait = job.wait;
  draft.settle = [job, site](Submission& submission, Backend& backend) {
    if (const auto& selections = job.requirements.selections; !selections.empty())
      check_selections(selections, facts_of(backend.machine().snapshot.machine), site);
    if (job.prerequisite) submission.spec.dependencies = look_up(*job.prerequisite, backend);
  };
  return {std::move(draft), job.interaction};
}

Draft translate_batch(Source source) {
  auto [draft, interaction] = translate(std::move(source), {}, site_settings());
  if (interaction != Interaction::None) {
    draft.settle = [](Submission&, Backend&) {
      fail("the script has #BSUB -I; run it with bsub, which stays with it");
    };
  }
  return std::move(draft);
}

}  // namespace gpuq::lsf
