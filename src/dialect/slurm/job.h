#pragma once

#include <optional>
#include <string>

#include "job/spec.h"
#include "syntax/job_options.h"
#include "syntax/slurm_values.h"

namespace gpuq::slurm {

// What a number is counted for.
enum class Per { Job, Node, Socket, Task, Cpu, Gpu };

template <typename Amount>
struct Each {
  Amount amount{};
  Per per = Per::Node;
};

// "2" or "a100:2".
inline std::string gpus_text(const SlurmGpus& gpus) {
  return (gpus.type.empty() ? "" : gpus.type + ":") + std::to_string(gpus.count);
}

// A job in Slurm's terms, as its options left it.
struct Job {
  std::optional<std::string> name{};
  std::optional<std::string> partition{};
  std::optional<std::string> account{};
  std::optional<std::string> qos{};
  std::optional<std::string> comment{};
  std::optional<std::string> wckey{};
  std::optional<std::string> constraint{};
  std::optional<int> nice{};
  std::optional<std::string> folder{};
  std::optional<std::string> input{};
  std::optional<std::string> output{};
  std::optional<std::string> errors{};
  bool append = false;
  std::optional<std::string> exports{};

  std::optional<int> nodes{};
  std::optional<int> tasks{};
  std::optional<int> tasks_per_node{};
  std::optional<int> tasks_per_core{};
  std::optional<int> tasks_per_gpu{};
  std::optional<int> sockets_per_node{};
  std::optional<int> cores_per_socket{};
  std::optional<int> threads_per_core{};
  std::optional<std::string> hint{};
  std::optional<int> least_cpus{};
  std::optional<Each<int>> cpus{};
  std::optional<Each<SlurmGpus>> gpus{};
  bool gpus_by_gres = false;  // Rather than by --gpus-per-node, which differs only in setting a variable.
  int card_parts = 0;         // If `gpus` is the one card on which its shards lie.
  std::optional<SlurmGpus> gpus_per_task{};
  std::optional<Each<Bytes>> memory{};
  bool exclusive = false;
  bool overcommit = false;

  std::optional<Seconds> time{};
  std::optional<TimeWarning> signal{};
  std::optional<Time> begin{};
  std::optional<Dependencies> dependencies{};
  bool hold = false;
  std::optional<MailWishes> mail{};  // Without the address.
  std::optional<std::string> mail_user{};

  bool test_only = false;
  bool quiet = false;
  bool help = false;
  bool version = false;

  Words passed_on{};  // The options that a real Slurm is to get as they were written.

  // Of sbatch.
  std::optional<TaskArray> array{};
  std::optional<std::string> export_file{};
  std::optional<std::string> wrap{};
  Rerun rerun = Rerun::OnRequest;
  bool kill_on_invalid_dependency = false;
  bool parsable = false;
  bool wait = false;

  // Of srun and salloc.
  std::optional<Seconds> immediate{};  // How long to wait for resources.
  std::optional<JobId> job_id{};
  std::optional<std::string> mpi{};
  std::optional<std::string> cpu_bind{};
  std::optional<std::string> gpu_bind{};
  bool pty = false;
  bool label = false;
  bool unbuffered = false;
  bool exact = false;
  bool whole = false;
  bool overlap = false;
  bool kill_on_bad_exit = false;
  bool preserve_environment = false;
  bool multi_program = false;
};

}  // namespace gpuq::slurm
