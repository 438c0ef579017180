#include "dialect/slurm/step_voice.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstring>

#include "dialect/slurm/file_pattern.h"
#include "dialect/slurm/task_programs.h"
#include "job/indices.h"
#include "job/pattern.h"
#include "syntax/amounts.h"
#include "syntax/terminal.h"

namespace gpuq::slurm {
namespace {

JobRecord enclosing_job(const step::Site& site) {
  JobRecord job{
      .id = site.job, .host = os::host_name(), .spec = {.name = os::variable("GPUQ_JOB_NAME").value_or("")}};
  const auto array = to_integer(os::variable("GPUQ_ARRAY_ID").value_or(""));
  const auto task = to_integer(os::variable("GPUQ_ARRAY_TASK").value_or(""));
  if (array && task) job.array = {.id = JobId{*array}, .tasks = Indices::of({static_cast<int>(*task)})};
  return job;
}

std::string tasks_named(const std::vector<int>& ranks) {
  return (ranks.size() > 1 ? "tasks " : "task ") + format_ranges(ranks);
}

}  // namespace

StepVoice::StepVoice(const Invocation& call, const step::Site& site, const step::Plan& plan)
    : call_(call),
      plan_(plan),
      job_(enclosing_job(site)),
      cards_are_fenced_(!site.attempt.start_mark().value_or(StartMark{}).allocation.fenced_numbers.empty()) {
  if (call.job.multi_program) programs_ = task_programs(call, plan.tasks);
}

step::TaskSetup StepVoice::set_up(const step::Place& place) const {
  const auto& job = call_.job;
  const std::string usual = job.pty ? "0" : "all";
  const auto output = job.output.value_or(usual);
  return {.command = programs_.empty() ? call_.operands : programs_.at(place.rank),
          .variables = variables_for(place),
          .input = file_for(job.input.value_or(usual), place),
          .output = file_for(output, place),
          .errors = file_for(job.errors.value_or(output), place)};
}

// The choice is "all" tasks or "none", the rank of one, or else a file.
Path StepVoice::file_for(const std::string& choice, const step::Place& place) const {
  const auto rank = to_integer(choice);
  const bool is_rank = rank >= 0 && rank < plan_.tasks;
  if (lower_case(choice) == "all" || rank == place.rank) return {};
  if (lower_case(choice) == "none" || is_rank) return "/dev/null";
  return expand(file_pattern(choice, {job_.array.has_value(), place.step, place.rank}), job_);
}

os::Environment StepVoice::variables_for(const step::Place& place) const {
  const auto& cards = place.of_task.cards;
  os::Environment variables{
      {"SLURM_NODEID", "0"},
      {"SLURM_GTIDS", fmt::to_string(fmt::join(numbers_below(plan_.tasks), ","))},
      {"SLURM_GPUS_ON_NODE", place.of_step.cards.empty() ? "" : fmt::to_string(place.of_step.cards.size())},
      {"SLURM_STEP_GPUS", card_numbers(place.of_step.cards)},
      {"SLURM_LAUNCH_NODE_IPADDR", "127.0.0.1"},
  };
  const auto set = [&](std::initializer_list<const char*> names, const auto& value) {
    for (const char* name : names) variables[name] = fmt::to_string(value);
  };
  // The job's are set again, since it may not have come from sbatch, and Open MPI looks for them.
  set({"SLURM_JOB_ID", "SLURM_JOBID"}, job_.id);
  set({"SLURM_NODELIST", "SLURM_JOB_NODELIST", "SLURM_STEP_NODELIST", "SLURMD_NODENAME"}, job_.host);
  set({"SLURM_NNODES", "SLURM_JOB_NUM_NODES", "SLURM_STEP_NUM_NODES"}, 1);
  set({"SLURM_STEP_ID", "SLURM_STEPID"}, place.step);
  set({"SLURM_PROCID", "SLURM_LOCALID"}, place.rank);
  set({"SLURM_STEP_NUM_TASKS", "SLURM_STEP_TASKS_PER_NODE", "SLURM_TASKS_PER_NODE"}, plan_.tasks);
  set({"GPU_DEVICE_ORDINAL", "ROCR_VISIBLE_DEVICES"},
      cards_are_fenced_ ? card_devices(cards) : card_numbers(cards));
  if (!call_.job.preserve_environment) set({"SLURM_NTASKS", "SLURM_NPROCS"}, plan_.tasks);
  if (plan_.split_cpus) set({"SLURM_CPUS_ON_NODE"}, place.of_step.cpus.size());
  if (const auto& cpus = call_.job.cpus; cpus && cpus->per == Per::Task)
    set({"SLURM_CPUS_PER_TASK"}, cpus->amount);
  return variables;
}

void StepVoice::queued() const {
  if (call_.job.quiet) return;
  fmt::print(stderr, "srun: Job {} step creation temporarily disabled, retrying (Requested nodes are busy)\n",
             job_.id);
}

void StepVoice::left_queue() const {
  if (!call_.job.quiet) fmt::print(stderr, "srun: Step created for job {}\n", job_.id);
}

void StepVoice::tasks_failed(const std::vector<int>& ranks, int wait_status) const {
  const auto how = WIFEXITED(wait_status) ? fmt::format("Exited with exit code {}", WEXITSTATUS(wait_status))
                                          : fmt::format("{}{}", strsignal(WTERMSIG(wait_status)),
                                                        WCOREDUMP(wait_status) ? " (core dumped)" : "");
  error(fmt::format("{}: {}: {}", job_.host, tasks_named(ranks), how));
}

void StepVoice::input_cut(const std::vector<int>& ranks) const {
  warn(fmt::format("the input of {} was cut short, since it was not being read; -i0 gives it to task 0 alone",
                   tasks_named(ranks)));
}

void StepVoice::ending(int step, const Outcome& why) const {
  tell("srun", fmt::format("Terminating StepId={}.{}", job_.id, step), why.cause);
  tell("slurmstepd-" + job_.host, "error",
       fmt::format("*** STEP {}.{} ON {} CANCELLED AT {}{} ***", job_.id, step, job_.host,
                   expand("{now}", job_), why.state == JobState::TimedOut ? " DUE TO TIME LIMIT" : ""));
}

void StepVoice::warn(std::string_view text) const {
  tell("srun", "warning", text);
}

void StepVoice::error(std::string_view text) const {
  tell("srun", "error", text);
}

void StepVoice::cannot_run(const std::string& program, std::string_view cause) const {
  tell("slurmstepd-" + job_.host, "error", fmt::format("execve(): {}: {}", program, cause));
}

}  // namespace gpuq::slurm
