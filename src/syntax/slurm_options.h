#pragma once

// Options on their way to a real sbatch. Each is one word, `--name` or `--name=value`, so that no value can
// be taken for another option or for the script.

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "syntax/text.h"

namespace gpuq {

// One that a user gives for Slurm alone. Fails on those that gpuq must know of, naming its own way to say
// them.
std::string parse_slurm_option(std::string_view text);

// "qos" of "--qos=long".
std::string_view name_of_slurm_option(std::string_view option);

class SlurmOptions {
 public:
  using Names = std::initializer_list<std::string_view>;

  SlurmOptions() = default;
  explicit SlurmOptions(Words words) : words_(std::move(words)) {}

  // These replace an earlier option on the same matter. Generic resources of different names add up.
  void set(std::string_view name, std::string_view value = "");
  void set_all(const Words& later);

  void remove(Names names);
  // Of `--gres`, only the GPUs go.
  void remove_gpus();
  void remove_gres(std::string_view resource);

  bool has(Names names) const;
  bool has_gres(std::string_view resource) const;
  bool asks_for_gpus() const;
  std::optional<std::string> value(std::string_view name) const;
  const Words& words() const { return words_; }

 private:
  Words gres_other_than(std::string_view resource) const;

  Words words_;
};

// The options by which sbatch is told of memory, of tasks and CPUs, and of GPUs other than by `--gres`.
namespace slurm_option {
inline const SlurmOptions::Names memory{"mem", "mem-per-cpu", "mem-per-gpu"};
inline const SlurmOptions::Names tasks_and_cpus{
    "ntasks",       "ntasks-per-node", "tasks-per-node", "ntasks-per-gpu",  "cpus-per-task",
    "cpus-per-gpu", "mincpus",         "overcommit",     "extra-node-info", "cores-per-socket"};
inline const SlurmOptions::Names gpus{"gpus", "gpus-per-node", "gpus-per-socket", "gpus-per-task"};
}  // namespace slurm_option

}  // namespace gpuq
