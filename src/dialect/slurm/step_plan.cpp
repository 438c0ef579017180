#include "dialect/slurm/step_plan.h"

#include <algorithm>
#include <array>

#include "dialect/counts.h"
#include "dialect/slurm/exports.h"
#include "dialect/slurm/shape.h"
#include "dialect/slurm/task_binding.h"
#include "dialect/slurm/task_programs.h"
#include "job/variables.h"
#include "step/cores.h"
#include "step/shell.h"
#include "syntax/amounts.h"

namespace gpuq::slurm {
namespace {

constexpr int most_tasks = 4096;

constexpr auto options_of_whole_jobs = std::to_array<std::string_view>(
    {"account", "begin", "comment", "cores-per-socket", "dependency", "extra-node-info", "hint", "hold",
     "mail-type", "mail-user", "mincpus", "ntasks-per-core", "partition", "qos", "signal", "sockets-per-node",
     "threads-per-core", "wckey"});

void notice_job_options(Invocation& call) {
  for (const auto& [option, value, variable] : call.settings) {
    if (variable.empty() && std::ranges::count(options_of_whole_jobs, option->name) > 0)
      decline(Support::Noticed, fmt::format("--{}", option->name), "it is for a whole job, not a step",
              call.remarks);
  }
  const auto& job = call.job;
  if ((job.gpus && !job.gpus->amount.type.empty()) || (job.gpus_per_task && !job.gpus_per_task->type.empty()))
    decline(Support::Noticed, "a GPU type", "a step takes any of its job's cards", call.remarks);
  if (job.card_parts > 0 && !os::variable("GPUQ_GPU_SHARE"))
    decline(Support::Noticed, "--gres=shard", "the job has no shards, so the step sees any cards it has",
            call.remarks);
}

std::optional<int> count_of_job(const char* variable) {
  return to_count(os::variable(variable).value_or(""));
}

// The step's options, with the job's where it says nothing.
Job with_job_defaults(Job step) {
  // Steps that ask for shards run side by side on the job's card, as those do that ask for nothing.
  if (step.card_parts > 0) step.gpus.reset();
  if (!step.gpus && !step.gpus_per_task && !step.tasks_per_gpu) {
    step.gpus_per_task = read_slurm_gpus(os::variable("SLURM_GPUS_PER_TASK").value_or("0"));
    if (step.gpus_per_task && step.gpus_per_task->count == 0) step.gpus_per_task.reset();
    step.tasks_per_gpu = count_of_job("SLURM_NTASKS_PER_GPU");
  }
  const bool counted_by_gpus = step.gpus && (step.gpus_per_task || step.tasks_per_gpu);
  if (!step.tasks && !step.tasks_per_node && !counted_by_gpus) step.tasks = count_of_job("SLURM_NTASKS");
  step.nodes = 1;
  step.least_cpus = step.cores_per_socket = step.threads_per_core = std::nullopt;
  return step;
}

void plan_cards(const Job& job, const Shape& shape, const step::Site& site, step::Plan& plan) {
  const int cards = job.gpus_per_task ? times(plan.tasks, job.gpus_per_task->count) : shape.gpus.value_or(0);
  plan.needs.cards = cards;
  plan.hide_cards = shape.gpus == 0;
  plan.split_cards = job.gpus_per_task || job.tasks_per_gpu;
  if (cards > std::ssize(site.pool.cards)) {
    throw Rejection(fmt::format(
        "Invalid generic resource (gres) specification: the step asks for {}, but has {} to choose from",
        count_of(cards, "GPU"), site.pool.cards.size()));
  }
}

int cards_seen(const step::Plan& plan, const step::Site& site) {
  return static_cast<int>(plan.needs.cards > 0 || plan.hide_cards ? plan.needs.cards
                                                                  : site.pool.cards.size());
}

// What the step's own options come to.
int cpus_asked(const Job& job, int tasks, int cards) {
  if (job.overcommit) return 1;
  if (!job.cpus) return tasks;
  return std::max(tasks, times(job.cpus->per == Per::Gpu ? cards : tasks, job.cpus->amount));
}

// What the job's options come to, for a step that has no count of its own.
int cpus_inherited(int tasks, int cards) {
  if (const auto each = count_of_job("SLURM_CPUS_PER_TASK")) return times(tasks, *each);
  return std::max(tasks, times(cards, count_of_job("SLURM_CPUS_PER_GPU").value_or(0)));
}

// A step that asks only for cards takes no CPUs from the others, so that each card can have one running.
void plan_cpus(const Job& job, const step::Site& site, step::Plan& plan, Remarks& remarks) {
  const int pool = static_cast<int>(site.pool.cpus.size());
  const int cards = cards_seen(plan, site);
  const int asked = cpus_asked(job, plan.tasks, cards);
  if (asked > pool) {
    throw Rejection(fmt::format(
        "More processors requested than permitted: the step asks for {}, but has {} to choose from. "
        "Ask for fewer, or add --overcommit.",
        count_of(asked, "CPU"), pool));
  }
  if (job.cpus && job.cpus->per == Per::Gpu && cards == 0)
    decline(Support::Noticed, "--cpus-per-gpu", "the step has no GPU", remarks);
  if (job.exact && job.whole) decline(Support::Noticed, "--exact", "--whole takes every CPU", remarks);

  const auto bind = read_cpu_bind(job, remarks);
  const bool exact = job.cpus || job.exact || job.exclusive || bind == true;
  if (job.whole) {
    plan.needs.cpus = pool;
    plan.split_cpus = bind == true;
  } else if (!job.overcommit && (exact || plan.needs.cards == 0)) {
    plan.needs.cpus = job.cpus ? asked : std::min(pool, cpus_inherited(plan.tasks, exact ? cards : 0));
    plan.split_cpus = bind.value_or(exact);
  }
}

// For the cards and CPUs that the tasks are told they have.
Bytes step_memory(Each<Bytes> memory, const step::Site& site, const step::Plan& plan) {
  if (memory.per == Per::Gpu) return times_size(std::max(cards_seen(plan, site), 1), memory.amount);
  if (memory.per != Per::Cpu) return memory.amount;
  const int own = static_cast<int>(plan.needs.cpus);
  const int all = count_of_job("SLURM_CPUS_ON_NODE").value_or(static_cast<int>(site.pool.cpus.size()));
  return times_size(plan.split_cpus ? own : std::max(own, all), memory.amount);
}

os::Environment step_environment(const Job& job) {
  const auto all = os::current_environment();
  auto kept = exported_environment(job, all);
  const auto set_by_gpuq = os::variable(job_variables_variable).value_or("");
  for (const auto name : split(set_by_gpuq, ' ')) {
    if (const auto found = all.find(std::string(name)); found != all.end()) kept.insert(*found);
  }
  return kept;
}

void notice_separate_copies(Invocation& call, int tasks) {
  if (tasks < 2 || Path(call.operands[0]).filename() != "gmx") return;
  call.remarks.notice(fmt::format(
      "gmx is built without MPI as a rule, so this runs {} separate copies; use gmx_mpi, or -n1", tasks));
}

void check_mpi_type(const Job& job) {
  const auto type = lower_case(job.mpi.value_or("none"));
  if (type != "none" && type != "pmi2" && type != "openmpi" && !type.starts_with("pmix"))
    fail("invalid MPI type '{}'; leave --mpi out, since the tasks are offered both PMIx and PMI-1", *job.mpi);
}

}  // namespace

void drop_idle_threads(step::Site& site) {
  const int each = count_of_job("SLURM_CPUS_PER_TASK").value_or(1);
  if (count_of_job("SLURM_THREADS_PER_CORE") != 1 && (each > 1 || count_of_job("SLURM_NTASKS_PER_CORE") != 1))
    return;
  // A described machine's cores need not be this one's.
  auto cpus = step::one_per_core(site.pool.cpus);
  if (std::ssize(cpus) / each >= count_of_job("SLURM_NTASKS").value_or(1)) site.pool.cpus = std::move(cpus);
}

step::Plan plan_step(Invocation& call, const step::Site& site, StepRole role) {
  auto job = with_job_defaults(call.job);
  if (call.job.nodes > 1 && call.job.tasks != 1) fail("Only allocated 1 nodes asked for {}", *call.job.nodes);
  check_mpi_type(job);
  if (role == StepRole::First) {
    job.exclusive = false;
    job.folder = job.exports = std::nullopt;
    job.time.reset();
    job.memory.reset();
  } else {
    notice_job_options(call);
  }

  const auto shape = shape_of(job, {});
  step::Plan plan{.name = job.name.value_or(Path(call.operands[0]).filename()),
                  .folder = std::filesystem::absolute(job.folder.value_or(".")),
                  .environment = step_environment(job),
                  .tasks = shape.tasks.value_or(1),
                  .overlap = job.overlap,
                  .patience = job.immediate,
                  .end_on_failure = job.kill_on_bad_exit,
                  .label = job.label && !job.pty,
                  .unbuffered = job.unbuffered,
                  .append = job.append};
  if (job.folder) plan.environment["PWD"] = std::filesystem::weakly_canonical(plan.folder);
  if (job.time > Seconds(0)) plan.time_limit = job.time;

  if (plan.tasks > most_tasks) fail("a step can have at most {} tasks", most_tasks);
  plan_cards(job, shape, site, plan);
  apply_gpu_bind(job, cards_seen(plan, site), plan, call.remarks);
  plan_cpus(job, site, plan, call.remarks);
  if (job.memory && job.memory->amount > 0) plan.memory_limit = step_memory(*job.memory, site, plan);
  notice_separate_copies(call, plan.tasks);
  // All but the first of its copies find no input and end, so it has the whole step at its disposal.
  plan.shell = job.pty && step::is_bare_shell(call.operands);
  if (plan.shell) {
    plan.split_cpus = plan.split_cards = false;
    plan.card_by_rank.clear();
  }
  return plan;
}

void check_step_options(Invocation& call) {
  const auto shape = shape_of(call.job, {});
  step::Plan plan{.tasks = shape.tasks.value_or(1)};
  if (const auto& each = call.job.gpus_per_task; each && times(plan.tasks, each->count) > shape.gpus) {
    fail("--gpus-per-task={} with {} needs {}, but the job asks for {}", each->count,
         count_of(plan.tasks, "task"), count_of(times(plan.tasks, each->count), "GPU"),
         shape.gpus.value_or(0));
  }
  check_mpi_type(call.job);
  read_cpu_bind(call.job, call.remarks);
  notice_separate_copies(call, plan.tasks);
  apply_gpu_bind(call.job, shape.gpus.value_or(call.job.exclusive ? max_count : 0), plan, call.remarks);
  if (call.job.multi_program) task_programs(call, plan.tasks);
}

}  // namespace gpuq::slurm
