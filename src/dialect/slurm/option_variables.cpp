#include "dialect/slurm/option_variables.h"

#include <algorithm>
#include <array>

namespace gpuq::slurm {
namespace {

struct VariableOption {
  std::string_view variable;
  std::string_view option;
};

// Any other SBATCH_ or SALLOC_ variable is named after its option.
constexpr auto irregular_suffixes = std::to_array<VariableOption>({
    {"ARRAY_INX", "array"},
    {"BURST_BUFFER", "bb"},
    {"DEBUG", "verbose"},
    {"MEM_PER_NODE", "mem"},
    {"REQ_SWITCH", "switches"},
    {"TIMELIMIT", "time"},
    {"WAIT4SWITCH", "switches"},
});

constexpr auto srun_variables = std::to_array<VariableOption>({
    {"SLURM_ACCOUNT", "account"},
    {"SLURM_CPU_BIND", "cpu-bind"},
    {"SLURM_EXACT", "exact"},
    {"SLURM_EXPORT_ENV", "export"},
    {"SLURM_GPU_BIND", "gpu-bind"},
    {"SLURM_HINT", "hint"},
    {"SLURM_KILL_BAD_EXIT", "kill-on-bad-exit"},
    {"SLURM_LABELIO", "label"},
    {"SLURM_MPI_TYPE", "mpi"},
    {"SLURM_OPEN_MODE", "open-mode"},
    {"SLURM_OVERCOMMIT", "overcommit"},
    {"SLURM_OVERLAP", "overlap"},
    {"SLURM_PARTITION", "partition"},
    {"SLURM_QOS", "qos"},
    {"SLURM_TIMELIMIT", "time"},
    {"SLURM_UNBUFFEREDIO", "unbuffered"},
    {"SRUN_CPUS_PER_TASK", "cpus-per-task"},
    {"SRUN_EXPORT_ENV", "export"},
});

// Slurm reads no others, so neither may gpuq: a script might keep values of its own under such names.
constexpr auto options_with_variables = std::to_array<std::string_view>({"account",
                                                                         "acctg-freq",
                                                                         "batch",
                                                                         "bell",
                                                                         "clusters",
                                                                         "constraint",
                                                                         "container",
                                                                         "core-spec",
                                                                         "cpus-per-gpu",
                                                                         "delay-boot",
                                                                         "distribution",
                                                                         "error",
                                                                         "exclusive",
                                                                         "export",
                                                                         "get-user-env",
                                                                         "gpu-bind",
                                                                         "gpu-freq",
                                                                         "gpus",
                                                                         "gpus-per-node",
                                                                         "gpus-per-task",
                                                                         "gres",
                                                                         "gres-flags",
                                                                         "hint",
                                                                         "ignore-pbs",
                                                                         "immediate",
                                                                         "input",
                                                                         "job-name",
                                                                         "mem-bind",
                                                                         "mem-per-cpu",
                                                                         "mem-per-gpu",
                                                                         "network",
                                                                         "no-bell",
                                                                         "no-kill",
                                                                         "no-requeue",
                                                                         "open-mode",
                                                                         "output",
                                                                         "overcommit",
                                                                         "partition",
                                                                         "power",
                                                                         "profile",
                                                                         "qos",
                                                                         "requeue",
                                                                         "reservation",
                                                                         "signal",
                                                                         "spread-job",
                                                                         "thread-spec",
                                                                         "threads-per-core",
                                                                         "use-min-nodes",
                                                                         "wait",
                                                                         "wait-all-nodes",
                                                                         "wckey",
                                                                         "gpus-per-socket"});

std::string option_for_suffix(std::string_view suffix) {
  const auto* irregular = std::ranges::find(irregular_suffixes, suffix, &VariableOption::variable);
  if (irregular != irregular_suffixes.end()) return std::string(irregular->option);
  auto name = lower_case(suffix);
  std::ranges::replace(name, '_', '-');
  return std::ranges::count(options_with_variables, name) > 0 ? name : "";
}

// Nothing if the variable is not the command's, and empty if it only looks as if it were.
std::optional<std::string> option_for_variable(Command command, std::string_view variable) {
  if (command == Command::Srun) {
    const auto* found = std::ranges::find(srun_variables, variable, &VariableOption::variable);
    return found != srun_variables.end() ? std::optional(std::string(found->option)) : std::nullopt;
  }
  const std::string_view prefix = command == Command::Sbatch ? "SBATCH_" : "SALLOC_";
  if (!variable.starts_with(prefix)) return std::nullopt;
  return option_for_suffix(variable.substr(prefix.size()));
}

}  // namespace

Settings settings_from_variables(Command command, const os::Environment& environment, Remarks& remarks) {
  const auto table = option_table();
  Settings settings;
  for (const auto& [variable, value] : environment) {
    const auto option = option_for_variable(command, variable);
    if (!option) continue;
    const auto row = std::ranges::find_if(table, [&](const OptionRow& candidate) {
      return candidate.name == *option && includes(candidate.commands, command);
    });
    if (row == table.end()) {
      remarks.notice(fmt::format("{} is not read, as Slurm would not read it; give an option", variable));
    } else if (row->value.empty() ? value != "0" && lower_case(value) != "no"
                                  : !value.empty() || row->value.starts_with("[=")) {
      const bool only_turns_on = row->name == "exclusive" && value == "1";
      settings.push_back({&*row, only_turns_on ? "" : value, variable});
    }
  }
  return settings;
}

}  // namespace gpuq::slurm
