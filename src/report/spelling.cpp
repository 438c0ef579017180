#include "report/spelling.h"

#include <fmt/core.h>

namespace gpuq::report {

std::string gpus_option(const JobSpec& spec, int gpus) {
  if (spec.dialect == "slurm") return fmt::format("`--gres=gpu:{}`", gpus);
  if (spec.dialect == "lsf") return fmt::format("`-gpu num={}`", gpus);
  return fmt::format("`--gpus={}`", gpus);
}

std::string cpus_option(const JobSpec& spec, int ranks, int cpus_each) {
  if (spec.dialect == "slurm") return fmt::format("`--ntasks={} --cpus-per-task={}`", ranks, cpus_each);
  if (spec.dialect == "lsf") return fmt::format("`-n {}`", std::int64_t{ranks} * cpus_each);
  return fmt::format("`--cpus={}`", std::int64_t{ranks} * cpus_each);
}

std::string memory_option(const JobSpec& spec, Bytes size) {
  const auto whole = divide_up(size, gibibyte);
  if (spec.dialect == "slurm") return fmt::format("`--mem={}G`", whole);
  return own_option(spec, fmt::format("--memory={}G", whole));
}

std::string time_option(const JobSpec& spec, Seconds limit) {
  const auto minutes = std::chrono::ceil<std::chrono::minutes>(limit).count();
  if (spec.dialect == "slurm") return fmt::format("`--time={}:{:02}:00`", minutes / 60, minutes % 60);
  if (spec.dialect == "lsf") return fmt::format("`-W {}:{:02}`", minutes / 60, minutes % 60);
  return minutes % 60 == 0 ? fmt::format("`--time={}h`", minutes / 60) : fmt::format("`--time={}m`", minutes);
}

std::string own_option(const JobSpec& spec, std::string_view option) {
  return fmt::format("`{}{}`", spec.dialect == "slurm" || spec.dialect == "lsf" ? "#GPUQ " : "", option);
}

}  // namespace gpuq::report
