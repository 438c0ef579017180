#include "dialect/slurm/labels.h"

#include <fmt/format.h>

#include <array>

namespace gpuq::slurm {
namespace {

std::string unit_label(Per unit) {
  constexpr std::array names{"job", "node", "socket", "task", "cpu", "gpu"};
  return names.at(static_cast<std::size_t>(unit));
}

}  // namespace

std::map<std::string, std::string> labels_for(const Job& job, const Shape& shape,
                                              const Invocation& invocation) {
  std::map<std::string, std::string> labels;
  const auto add = [&](const char* key, const auto& value) {
    if (value) labels[key] = fmt::to_string(*value);
  };
  add("account", job.account);
  add("qos", job.qos);
  add("comment", job.comment);
  add("wckey", job.wckey);
  add("constraint", job.constraint);
  add("tasks", shape.tasks);
  add("cpus_per_task", shape.cpus_per_task);
  add("tasks_per_node", job.tasks_per_node);
  add("sockets_per_node", job.sockets_per_node);
  add("cores_per_socket", job.cores_per_socket);
  add("threads_per_core", job.threads_per_core);

  const auto gpus = job.gpus_per_task ? Each<SlurmGpus>{*job.gpus_per_task, Per::Task} : job.gpus;
  if (gpus && gpus->amount.count > 0 && shape.card_parts == 0 && job.card_parts == 0) {
    labels["gres"] = "gres:gpu:" + gpus_text(gpus->amount);
    labels["gres_per"] = unit_label(gpus->per);
  }
  if (job.memory) {
    labels["memory_per"] = unit_label(job.memory->per);
    labels["memory_each_mb"] = fmt::to_string(job.memory->amount / mebibyte);
  }
  if (!invocation.line.empty()) labels["submit_line"] = as_label(trim(invocation.line));
  if (invocation.command == Command::Sbatch) labels["batch"] = "1";
  return labels;
}

}  // namespace gpuq::slurm
