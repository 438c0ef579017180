#include "dialect/slurm/shape.h"

#include <algorithm>

#include "dialect/counts.h"

namespace gpuq::slurm {
namespace {

int node_count(const Job& job) {
  if (job.nodes) return std::min(*job.nodes, job.tasks.value_or(*job.nodes));
  return job.tasks && job.tasks_per_node ? divide_up(*job.tasks, *job.tasks_per_node) : 1;
}

std::optional<int> gpus_named(const Job& job, int nodes) {
  if (!job.gpus) return std::nullopt;
  if (job.gpus->per == Per::Socket) {
    if (!job.sockets_per_node) fail("--gpus-per-socket option requires --sockets-per-node specification");
    return times(*job.sockets_per_node, job.gpus->amount.count);
  }
  return divide_up(job.gpus->amount.count, job.gpus->per == Per::Job ? nodes : 1);
}

std::optional<int> tasks_on_node(const Job& job, int nodes, std::optional<int> gpus) {
  if (job.tasks) return divide_up(*job.tasks, nodes);
  if (job.tasks_per_node) return job.tasks_per_node;
  if (gpus > 0 && job.tasks_per_gpu) return times(*gpus, *job.tasks_per_gpu);
  if (gpus > 0 && job.gpus_per_task && job.gpus_per_task->count > 0) {
    return divide_up(*gpus, job.gpus_per_task->count);
  }
  if (!counts_tasks_by_layout(job)) return std::nullopt;
  return times(times(job.sockets_per_node.value_or(1), job.cores_per_socket.value_or(1)),
               job.threads_per_core.value_or(1));
}

std::optional<int> gpus_for_tasks(const Job& job, int tasks) {
  if (job.gpus_per_task) return times(tasks, job.gpus_per_task->count);
  if (job.tasks_per_gpu) return divide_up(tasks, *job.tasks_per_gpu);
  return std::nullopt;
}

std::optional<int> cpus_on_node(const Job& job, const Shape& shape) {
  const int tasks = job.overcommit ? 1 : shape.tasks.value_or(1);
  if (job.cpus && job.cpus->per == Per::Task) return times(tasks, job.cpus->amount);
  if (job.cpus) return std::max(tasks, times(shape.gpus.value_or(0), job.cpus->amount));
  return shape.tasks ? std::optional(tasks) : std::nullopt;
}

std::optional<Bytes> memory_on_node(const Job& job, const Shape& shape) {
  if (!job.memory || counts_memory_by_machine(job, shape)) return std::nullopt;
  const int gpus = std::max(shape.gpus.value_or(0), 1);
  if (job.memory->per == Per::Cpu) return times_size(shape.cpus.value_or(gpus), job.memory->amount);
  return times_size(job.memory->per == Per::Gpu ? gpus : 1, job.memory->amount);
}

}  // namespace

bool counts_tasks_by_layout(const Job& job) {
  const bool has_layout = job.sockets_per_node || job.cores_per_socket || job.threads_per_core;
  return has_layout && job.nodes && !job.tasks && !job.tasks_per_node;
}

bool counts_memory_by_machine(const Job& job, const Shape& shape) {
  if (!job.exclusive || !job.memory) return false;
  return job.memory->per == Per::Cpu || (job.memory->per == Per::Gpu && shape.gpus.value_or(0) == 0);
}

Shape shape_of(const Job& job, const JobOptions& overrides) {
  Shape shape{.nodes = node_count(job)};
  shape.gpus = overrides.gpus ? overrides.gpus : gpus_named(job, shape.nodes);
  shape.card_parts = overrides.gpus ? overrides.card_parts : job.card_parts;
  shape.tasks = tasks_on_node(job, shape.nodes, shape.gpus);
  if (!shape.gpus) shape.gpus = gpus_for_tasks(job, shape.tasks.value_or(1));
  shape.cpus = overrides.cpus ? overrides.cpus : cpus_on_node(job, shape);
  if (shape.tasks && !job.overcommit) shape.tasks = std::min(*shape.tasks, *shape.cpus);
  if (job.cpus && job.cpus->per == Per::Task)
    shape.cpus_per_task = *shape.cpus / (job.overcommit ? 1 : shape.tasks.value_or(1));
  if (!overrides.cpus) shape.cpus = std::max(shape.cpus, job.least_cpus);
  shape.memory = overrides.memory ? overrides.memory : memory_on_node(job, shape);
  return shape;
}

}  // namespace gpuq::slurm
