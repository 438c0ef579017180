#include "node/slurm_payload.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "job/pattern.h"
#include "step/slurm_step.h"

namespace gpuq::node {
namespace {

bool is_slurms(std::string_view name) {
  constexpr auto others =
      std::to_array<std::string_view>({"ENVIRONMENT", "GPU_DEVICE_ORDINAL", "HOSTNAME",
                                       "ROCR_VISIBLE_DEVICES", "TMPDIR", "ZE_AFFINITY_MASK"});
  return name.starts_with("SLURM") || std::ranges::count(others, name) > 0;
}

// People and sites' modules set these for srun. They say nothing of any one job.
bool is_a_preference(std::string_view name) {
  constexpr auto names = std::to_array<std::string_view>(
      {"SLURM_EXACT", "SLURM_HINT", "SLURM_KILL_BAD_EXIT", "SLURM_MPI_TYPE", "SLURM_OVERLAP",
       "SLURM_TIME_FORMAT", "SLURM_UNBUFFEREDIO", "SLURM_WHOLE"});
  return std::ranges::count(names, name) > 0;
}

// The dialect wrote these for one host.
void spread_lsf_slots(Payload& payload, const SlurmJob& job) {
  Words slots;
  Words counts;
  Words shares;
  for (std::size_t at = 0; at < job.hosts.size(); ++at) {
    const auto host = literal_pattern(job.hosts[at]);
    slots.insert(slots.end(), job.tasks[at], host);
    counts.push_back(fmt::format("{} {}", host, job.tasks[at]));
    shares.push_back(fmt::format("<{}*{}>", job.tasks[at], host));
  }
  auto& variables = payload.variables;
  if (!variables["LSB_HOSTS"].empty()) variables["LSB_HOSTS"] = fmt::to_string(fmt::join(slots, " "));
  variables["LSB_MCPU_HOSTS"] = fmt::to_string(fmt::join(counts, " "));
  payload.files["hosts"] = fmt::format("{}\n", fmt::join(slots, "\n"));

  const auto written = variables["LSB_DJOB_NUMPROC"];
  variables["LSB_DJOB_NUMPROC"] = variables["LSB_MAX_NUM_PROCESSORS"] = std::to_string(slots.size());
  const auto one_host = fmt::format("host(s) <{}{{host}}>", written == "1" ? "" : written + '*');
  for (auto& passage : payload.closing_report.passages) {
    if (const auto at = passage.pattern.find(one_host); at != std::string::npos)
      passage.pattern.replace(at, one_host.size(), fmt::format("host(s) {}", fmt::join(shares, " ")));
  }
}

}  // namespace

void fit_to_slurm(Payload& payload, const SlurmJob& job, const os::Environment& given,
                  const Words& withheld) {
  const auto is_imitation = [](const auto& variable) {
    return is_slurms(variable.first) && !is_a_preference(variable.first);
  };
  std::erase_if(payload.environment, is_imitation);
  std::erase_if(payload.variables, is_imitation);
  for (const auto& variable : given) {
    if (is_slurms(variable.first) || std::ranges::count(withheld, variable.first) == 0)
      payload.environment.insert(variable);
  }
  payload.variables[step::hosts_variable] = literal_pattern(fmt::to_string(fmt::join(job.hosts, ",")));
  if (job.hosts.size() > 1 && payload.variables.contains("LSB_MCPU_HOSTS")) spread_lsf_slots(payload, job);
}

}  // namespace gpuq::node
