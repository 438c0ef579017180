#include "dialect/slurm/variables.h"

#include <fmt/format.h>
#include <unistd.h>

#include "job/pattern.h"
#include "os/environment.h"
#include "os/file.h"

namespace gpuq::slurm {
namespace {

os::Environment exported(const os::Environment& all, std::string_view list) {
  os::Environment kept;
  const auto keep = [&](std::string_view name) {
    if (const auto found = all.find(std::string(name)); found != all.end()) kept.insert(*found);
  };
  // What a login would set, and what lets the job reach the queue that it runs in.
  for (const char* name : {"HOME", "PATH", "USER", "LOGNAME", "SHELL", "GPUQ_HOME", "GPUQ_MACHINE",
                           "GPUQ_BACKEND", "XDG_CONFIG_HOME", "XDG_STATE_HOME"})
    keep(name);
  for (const auto item : split(list, ',')) {
    const auto equals = item.find('=');
    if (lower_case(item) == "all") {
      kept.insert(all.begin(), all.end());
    } else if (equals == std::string_view::npos) {
      keep(item);
    } else {
      kept[std::string(item.substr(0, equals))] = item.substr(equals + 1);
    }
  }
  return kept;
}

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
  set("SLURM_GPUS", only_if(job.gpus && job.gpus->per == Per::Job, gpus));
  set("SLURM_MEM_PER_NODE", only_if(megabytes > 0 && memory_per == Per::Node, megabytes));
  set("SLURM_MEM_PER_CPU",
      only_if(memory_per == Per::Cpu, megabytes / shape.cpus.value_or(std::max(gpus, 1))));
  set("SLURM_MEM_PER_GPU", only_if(memory_per == Per::Gpu, megabytes / std::max(gpus, 1)));
  set("SLURM_JOB_ACCOUNT", job.account);
  set("SLURM_JOB_QOS", job.qos);
  set("SLURM_GPUS_ON_NODE", only_if(gpus > 0, gpus));
  for (const char* name : {"SLURM_JOB_GPUS", "GPU_DEVICE_ORDINAL", "ROCR_VISIBLE_DEVICES"}) {
    payload.environment.erase(name);
    if (gpus > 0) payload.variables[name] = "{gpus}";
  }
}

}  // namespace

void set_variables(const Job& job, const Shape& shape, Submission& submission) {
  auto& payload = submission.payload;
  if (job.exports) payload.environment = exported(payload.environment, *job.exports);
  payload.environment.emplace("TMPDIR", "/tmp");

  const int tasks = shape.tasks.value_or(shape.cpus.value_or(1) / shape.cpus_per_task.value_or(1));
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
      {"SLURM_CPUS_ON_NODE", "{cpus}"},
      {"SLURM_JOB_CPUS_PER_NODE", "{cpus}"},
      {"SLURM_TASKS_PER_NODE", fmt::to_string(tasks)},
      {"SLURM_SUBMIT_DIR", literal_pattern(std::filesystem::current_path().native())},
      {"SLURM_SUBMIT_HOST", literal_pattern(os::host_name())},
      {"SLURM_CLUSTER_NAME", "gpuq"},
      {"SLURM_JOB_USER", literal_pattern(os::user_name())},
      {"SLURM_JOB_UID", fmt::to_string(getuid())},
      {"SLURM_JOB_GID", fmt::to_string(getgid())},
      {"SLURM_PROCID", "0"},
      {"SLURM_LOCALID", "0"},
      {"SLURM_NODEID", "0"},
  };
  set_requested_variables(job, shape, payload);
}

}  // namespace gpuq::slurm
