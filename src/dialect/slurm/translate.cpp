#include "dialect/slurm/translate.h"

#include "dialect/command_links.h"
#include "dialect/continuation.h"
#include "dialect/slurm/file_pattern.h"
#include "dialect/slurm/labels.h"
#include "dialect/slurm/passed_on.h"
#include "dialect/slurm/variables.h"
#include "os/file.h"

namespace gpuq::slurm {
namespace {

std::string batch_file(const std::string& name, bool in_array) {
  return lower_case(name) == "none" ? "/dev/null" : file_pattern(name, {in_array});
}

JobOptions as_job_options(const Job& job, const Shape& shape) {
  JobOptions options{.gpus = shape.gpus,
                     .card_parts = shape.card_parts,
                     .cpus = shape.cpus,
                     .memory = shape.memory,
                     .time = job.time,
                     .queue = job.partition,
                     .name = job.name,
                     .folder = job.folder,
                     .array = job.array,
                     .dependencies = job.dependencies,
                     .nice = job.nice,
                     .hold = job.hold};
  if (job.gpus_per_task && !job.gpus_per_task->type.empty()) options.gpu_type = job.gpus_per_task->type;
  if (job.gpus && !job.gpus->amount.type.empty()) options.gpu_type = job.gpus->amount.type;
  return options;
}

// The #GPUQ lines, less what the command line settles. Only whether it names an amount matters here.
JobOptions own_options(const Script& script, Job typed, Remarks& remarks) {
  if (typed.gpus) typed.gpus->per = Per::Node;
  auto settled = as_job_options(typed, shape_of(typed, {}));
  settled.nodes = typed.nodes;
  if (typed.output) settled.output.emplace();
  if (typed.errors) settled.errors.emplace();
  return without(read_gpuq_lines(script, remarks), settled);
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
  if (job.gpus_per_task && std::int64_t{job.gpus_per_task->count} * shape.tasks.value_or(1) > shape.gpus) {
    remarks.notice(fmt::format("the job gets {}, which is too few for --gpus-per-task={} with {}",
                               count_of(shape.gpus.value_or(0), "GPU"), job.gpus_per_task->count,
                               count_of(shape.tasks.value_or(1), "task")));
  }
  const bool sockets_count = counts_tasks_by_layout(job) || (job.gpus && job.gpus->per == Per::Socket);
  if (!sockets_count && (job.sockets_per_node || job.cores_per_socket)) {
    remarks.notice(fmt::format("socket and core counts have no effect here: {}", reason::binding));
  }
  if (counts_memory_by_machine(job, shape))
    remarks.notice("the job has the machine to itself, so its memory for each CPU or GPU sets no limit");
}

void set_conditions(const Job& job, JobSpec& spec) {
  spec.request.whole_machine = job.exclusive;
  spec.time_warning = job.signal;
  spec.not_before = job.begin;
  spec.cancel_if_hopeless = job.kill_on_invalid_dependency;
  if (job.mail && *job.mail != MailWishes{}) {
    spec.mail = job.mail;
    spec.mail->address = job.mail_user.value_or("");
  }
}

void set_batch_files(const Job& job, const JobOptions& overrides, Submission& submission) {
  auto& spec = submission.spec;
  const bool in_array = submission.array.has_value();
  const auto output = job.output.value_or(in_array ? "slurm-%A_%a.out" : "slurm-%j.out");
  spec.output = overrides.output.value_or(OutputFile{batch_file(output, in_array)});
  if (job.errors && !overrides.errors) spec.errors = {batch_file(*job.errors, in_array)};
  if (job.input) spec.input = batch_file(*job.input, in_array);
  spec.output.append = job.append;
  if (spec.errors) spec.errors->append = job.append;
}

std::map<std::string, std::string> slurm_farewells() {
  const std::string start = "slurmstepd-{host}: error: *** JOB {id} ON {host} CANCELLED AT {now}";
  return {{"cancelled", start + " ***"},
          {"timeout", start + " DUE TO TIME LIMIT ***"},
          {"requeued", start + " DUE TO JOB REQUEUE ***"}};
}

// What the three commands have in common.
Translation translate_job(const Job& job, const JobOptions& overrides, const Invocation& invocation,
                          Source& source, std::string_view name) {
  const auto shape = shape_of(job, overrides);
  if (!source.remarks.for_cluster) notice_surprises(job, shape, source.remarks);
  auto draft = draft_for(source, "slurm", name);
  auto& submission = draft.submission;
  finish_draft(draft, overlay(as_job_options(job, shape), overrides), source);
  set_conditions(job, submission.spec);
  if (job.signal && !submission.spec.time_limit)
    draft.notices.emplace_back("--signal has no effect unless the partition gives the job a time limit");
  submission.spec.labels = labels_for(job, shape, invocation);
  submission.trial = job.test_only;
  set_variables(invocation.command, job, shape, submission);
  let_job_find_commands(submission.payload);

  draft.threads_per_core = job.threads_per_core;
  if (job.tasks_per_core && shape.cpus_per_task.value_or(1) == 1) draft.threads_per_core = job.tasks_per_core;
  // With one thread to a core, the job is told of only the CPUs that it asked for.
  if (job.memory && job.memory->per == Per::Cpu && shape.memory > 0 && job.threads_per_core != 1)
    draft.memory_per_cpu = job.memory->amount;
  if (source.remarks.for_cluster) {
    set_cluster_request(job, shape, overrides, draft);
  } else if (shape.nodes > 1) {
    draft.too_wide = fmt::format(
        "the job asks for {} nodes, but gpuq runs it on one machine. Override it with `{} --nodes=1`.",
        shape.nodes, name_of(invocation.command));
  }
  return {job, shape, std::move(draft)};
}

}  // namespace

Translation translate(Source source, const Invocation& invocation) {
  auto& remarks = source.remarks;
  auto job = with_settings(read_directives(source.script, remarks), invocation.settings, remarks);
  const auto overrides = overlay(own_options(source.script, invocation.job, remarks), source.overrides);
  if (overrides.memory) job.memory.reset();
  if (overrides.nodes) job.nodes = overrides.nodes;
  notice_unread_directives(source.script, "SBATCH", remarks);

  auto translation = translate_job(job, overrides, invocation, source, job.wrap ? "wrap" : "sbatch");
  auto& submission = translation.draft.submission;
  if (job.wrap) submission.spec.command = as_label(*job.wrap);
  submission.spec.rerun = job.rerun;
  set_batch_files(job, overrides, submission);
  settle_continuation(translation.draft, source.script);
  submission.payload.farewells = slurm_farewells();
  translation.draft.wait = job.wait;
  return translation;
}

Translation translate_program(const Invocation& invocation, const Words& program) {
  Source source{.arguments = program, .remarks = invocation.remarks};
  auto translation =
      translate_job(invocation.job, {}, invocation, source, Path(program.at(0)).filename().native());
  auto& spec = translation.draft.submission.spec;
  spec.command = as_label(shell_join(program));
  spec.output = {"/dev/null"};
  spec.rerun = Rerun::Never;
  return translation;
}

}  // namespace gpuq::slurm
