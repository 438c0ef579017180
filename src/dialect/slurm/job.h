#pragma once

#include <optional>
#include <string>

#include "job/units.h"
#include "syntax/slurm_values.h"

namespace gpuq::slurm {

// What a number is counted for.
enum class Per { Job, Node, Task, Cpu, Gpu };

template <typename Amount>
struct Each {
  Amount amount{};
  Per per = Per::Node;
};

// A job in Slurm's terms, as its options left it.
struct Job {
  std::optional<std::string> name{};
  std::optional<std::string> partition{};
  std::optional<std::string> account{};
  std::optional<std::string> qos{};
  std::optional<std::string> folder{};
  std::optional<std::string> output{};
  std::optional<std::string> errors{};
  std::optional<std::string> exports{};
  std::optional<std::string> wrap{};
  std::optional<Seconds> time{};

  std::optional<int> nodes{};
  std::optional<int> tasks{};
  std::optional<int> tasks_per_node{};
  std::optional<int> tasks_per_gpu{};
  std::optional<int> sockets_per_node{};
  std::optional<int> cores_per_socket{};
  std::optional<int> threads_per_core{};
  std::optional<Each<int>> cpus{};
  std::optional<Each<SlurmGpus>> gpus{};
  std::optional<SlurmGpus> gpus_per_task{};
  std::optional<Each<Bytes>> memory{};

  bool append = false;
  bool hold = false;
  bool parsable = false;
  bool quiet = false;
  bool wait = false;
  bool help = false;
  bool version = false;
};

}  // namespace gpuq::slurm
