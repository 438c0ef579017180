#include "dialect/slurm/variables.h"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "dialect/slurm/dependencies.h"
#include "dialect/slurm/exports.h"
#include "dialect/slurm/shards.h"
#include "job/pattern.h"
#include "os/environment.h"

namespace gpuq::slurm {
namespace {

// Linux starts no program if one variable is much longer.
constexpr std::size_t longest_variable = 100'000;

template <typename Value>
std::optional<Value> only_if(bool condition, Value value) {
  return condition ? std::optional(value) : std::nullopt;
}

// Scripts test whether these exist, so one that was not asked for must not be inherited either.
void set_requested_variables(const Job& job, const Shape& shape, Payload& payload) {
  const auto set = [&](const std::string& name, const auto& value) {
    payload.environment.erase(name);
    if (value) payload.variables[name] = literal_pattern(fmt::to_string(*value));
  };
  const int gpus = shape.gpus.value_or(0);
  const Bytes megabytes = shape.memory.value_or(0) / mebibyte;
  const auto memory_per = megabytes > 0 && job.memory ? job.memory->per : Per::Node;
  set("SLURM_NTASKS", shape.tasks);
  set("SLURM_NPROCS", shape.tasks);
  set("SLURM_NTASKS_PER_NODE", job.tasks_per_node ? shape.tasks : std::nullopt);
  set("SLURM_CPUS_PER_TASK", shape.cpus_per_task);
  set("SLURM_CPUS_PER_GPU",
      only_if(job.cpus && job.cpus->per == Per::Gpu && gpus > 0, shape.cpus.value_or(1) / std::max(gpus, 1)));
  const auto gpus_per = [&](Per unit) -> std::optional<std::string> {
    if (!job.gpus || job.gpus->per != unit) return std::nullopt;
    return gpus_text({unit == Per::Socket ? job.gpus->amount.count : gpus, job.gpus->amount.type});
  };
  set("SLURM_GPUS", gpus_per(Per::Job));
  set("SLURM_GPUS_PER_NODE", job.gpus_by_gres ? std::nullopt : gpus_per(Per::Node));
  set("SLURM_GPUS_PER_SOCKET", gpus_per(Per::Socket));
  set("SLURM_GPUS_PER_TASK",
      only_if(job.gpus_per_task.has_value(), gpus_text(job.gpus_per_task.value_or(SlurmGpus{}))));
  set("SLURM_SHARDS_ON_NODE", only_if(shape.card_parts > 0, shards_in(shape.card_parts)));
  set("SLURM_NTASKS_PER_CORE", job.tasks_per_core);
  set("SLURM_NTASKS_PER_GPU", job.tasks_per_gpu);
  set("SLURM_THREADS_PER_CORE", job.threads_per_core);
  set("SLURM_HINT", job.hint);
  set("SLURM_OVERCOMMIT", only_if(job.overcommit, 1));
  set("SLURM_MEM_PER_NODE", only_if(megabytes > 0 && memory_per == Per::Node, megabytes));
  set("SLURM_MEM_PER_CPU",
      only_if(memory_per == Per::Cpu, megabytes / shape.cpus.value_or(std::max(gpus, 1))));
  set("SLURM_MEM_PER_GPU", only_if(memory_per == Per::Gpu, megabytes / std::max(gpus, 1)));
  set("SLURM_JOB_ACCOUNT", job.account);
  set("SLURM_JOB_QOS", job.qos);
}

int array_step(const Indices& tasks) {
  if (tasks.size() == 2) return tasks.back() - tasks.front();
  return tasks.runs.size() == 1 ? tasks.runs[0].step : 1;
}

void set_array_variables(const Indices& tasks, Payload& payload) {
  payload.variables.insert({
      {"SLURM_ARRAY_JOB_ID", "{array_id}"},
      {"SLURM_ARRAY_TASK_ID", "{task}"},
      {"SLURM_ARRAY_TASK_COUNT", fmt::to_string(tasks.size())},
      {"SLURM_ARRAY_TASK_MIN", fmt::to_string(tasks.front())},
      {"SLURM_ARRAY_TASK_MAX", fmt::to_string(tasks.back())},
      {"SLURM_ARRAY_TASK_STEP", fmt::to_string(array_step(tasks))},
  });
}

// A batch script counts as the only task of a step, and hands some of its options on to srun.
void set_batch_variables(const Job& job, Submission& submission) {
  auto& variables = submission.payload.variables;
  for (const char* name : {"SLURM_PROCID", "SLURM_LOCALID", "SLURM_NODEID", "SLURM_GTIDS"})
    variables[name] = "0";
  variables["ENVIRONMENT"] = "BATCH";
  if (job.exports) variables["SLURM_EXPORT_ENV"] = literal_pattern(*job.exports);
  if (job.append) variables["SLURM_OPEN_MODE"] = "a";
  if (submission.array) set_array_variables(*submission.array, submission.payload);
}

}  // namespace

void set_variables(Command command, const Job& job, const Shape& shape, Submission& submission) {
  auto& payload = submission.payload;
  payload.environment = exported_environment(job, payload.environment);
  payload.environment.emplace("TMPDIR", "/tmp");

  const int tasks = shape.tasks.value_or(shape.cpus.value_or(1) / shape.cpus_per_task.value_or(1));
  const bool task_per_cpu = !shape.tasks && !shape.cpus_per_task;
  // Threads that the job leaves idle are not among its CPUs.
  const bool leaves_threads = job.threads_per_core == 1 && !job.exclusive;
  const auto cpus =
      leaves_threads ? fmt::to_string(shape.cpus.value_or(std::max(shape.gpus.value_or(0), 1))) : "{cpus}";
  const auto dependencies = dependency_text(submission.spec.dependencies);
  // Open MPI's mpirun gives up if it finds the job's id without the node list and the tasks per node.
  payload.variables = {
      {"SLURM_JOB_ID", "{id}"},
      {"SLURM_JOBID", "{id}"},
      {"SLURM_JOB_NAME", "{name}"},
      {"SLURM_JOB_PARTITION", "{queue}"},
      {"SLURM_JOB_NODELIST", "{host}"},
      {"SLURM_NODELIST", "{host}"},
      {"SLURMD_NODENAME", "{host}"},
      {"SLURM_JOB_NUM_NODES", "1"},
      {"SLURM_NNODES", "1"},
      {"SLURM_CPUS_ON_NODE", cpus},
      {"SLURM_JOB_CPUS_PER_NODE", cpus},
      {"SLURM_TASKS_PER_NODE", task_per_cpu ? cpus : fmt::to_string(tasks)},
      {"SLURM_SUBMIT_DIR", literal_pattern(std::filesystem::current_path().native())},
      {"SLURM_SUBMIT_HOST", literal_pattern(os::host_name())},
      {"SLURM_CLUSTER_NAME", "gpuq"},
      {"SLURM_JOB_USER", literal_pattern(os::user_name())},
      {"SLURM_JOB_UID", fmt::to_string(getuid())},
      {"SLURM_JOB_GID", fmt::to_string(getgid())},
      {"SLURM_JOB_DEPENDENCY", dependencies.size() <= longest_variable ? dependencies : ""},
      {"SLURM_RESTART_COUNT", "{reruns}"},
      {"SLURM_GPUS_ON_NODE", "{gpu_count}"},
      {"SLURM_JOB_GPUS", "{gpus}"},
      {"GPU_DEVICE_ORDINAL", "{seen_gpus}"},
      {"ROCR_VISIBLE_DEVICES", "{seen_gpus}"},
  };
  set_requested_variables(job, shape, payload);
  if (command == Command::Sbatch) set_batch_variables(job, submission);
}

}  // namespace gpuq::slurm
