#include "launch/remote_lanes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>

#include "job/variables.h"
#include "mps/control.h"
#include "os/capture.h"
#include "os/error.h"
#include "syntax/amounts.h"

namespace gpuq::launch {
namespace {

Words carrier_to(const step::Lane& lane, bool is_bound, const SlurmSpan& span) {
  auto words = whole_node_step(span.srun, {lane.host});
  // Open MPI's programs refuse to start by themselves in what they take for a step.
  words.insert(words.end(), {"env", "-u", "SLURM_STEP_ID", "-u", "SLURM_STEPID", "-u", attempt_variable});
  words.insert(words.end(), {"-u", mps::pipe_variable});  // That daemon is the first node's.
  auto variables = step::resource_variables(lane.resources);
  for (const auto& [name, value] : variables) words.push_back(fmt::format("{}={}", name, value));
  if (is_bound) words.insert(words.end(), {"taskset", "-c", variables["GPUQ_CPUS"]});
  return words;
}

// "lane|node2|bound|0-7|2|GPU-1a2b|0", with three more fields for each further card.
std::optional<step::Lane> lane_in(std::string_view line, const SlurmSpan& span) {
  const auto fields = split(line, '|');
  if (fields.size() < 4 || fields[0] != "lane") return std::nullopt;
  step::Lane lane{.resources = {.cpus = parse_ranges(fields[3])}, .host = std::string(fields[1])};
  for (std::size_t at = 4; at + 2 < fields.size(); at += 3) {
    lane.resources.cards.push_back({static_cast<int>(to_integer(fields[at]).value_or(-1)),
                                    std::string(fields[at + 1]), std::string(fields[at + 2])});
  }
  lane.carrier = carrier_to(lane, fields[2] == "bound", span);
  return lane;
}

}  // namespace

Words whole_node_step(const std::string& srun, const Words& hosts) {
  Words words{"env"};
  for (const char* name : {"SLURM_CPUS_PER_TASK", "SRUN_CPUS_PER_TASK", "SLURM_TRES_PER_TASK",
                           "SLURM_GPUS_PER_TASK", "SLURM_NTASKS_PER_GPU", "SLURM_GPU_BIND"})
    words.insert(words.end(), {"-u", name});
  words.insert(words.end(), {srun, "--quiet", "--overlap", "--mpi=none", "--disable-status", "--export=ALL",
                             "--ntasks-per-node=1", fmt::format("--nodes={}", hosts.size()),
                             fmt::format("--ntasks={}", hosts.size()),
                             fmt::format("--nodelist={}", fmt::join(hosts, ","))});
  return words;
}

std::string describe_lanes(const std::vector<step::Lane>& lanes, bool are_bound) {
  std::string text;
  for (const auto& lane : lanes) {
    text += fmt::format("lane|{}|{}|{}", os::variable("SLURMD_NODENAME").value_or(os::host_name()),
                        are_bound ? "bound" : "free", step::resource_variables(lane.resources)["GPUQ_CPUS"]);
    for (const auto& card : lane.resources.cards)
      text += fmt::format("|{}|{}|{}", card.number, card.uuid, card.device);
    text += '\n';
  }
  return text;
}

std::vector<step::Lane> lanes_described(std::string_view text, const std::string& host,
                                        const SlurmSpan& span) {
  std::vector<step::Lane> lanes;
  for (const auto line : split(text, '\n')) {
    if (auto lane = lane_in(line, span); lane && lane->host == host) lanes.push_back(std::move(*lane));
  }
  return lanes;
}

std::vector<step::Lane> remote_lanes(const SlurmSpan& span, const Words& describer) {
  constexpr Seconds patience{300};
  auto others = span.hosts;
  std::erase(others, os::variable("SLURMD_NODENAME").value_or(""));
  auto command = whole_node_step(span.srun, others);
  command.insert(command.end(), describer.begin(), describer.end());
  const auto answer = os::capture(command, patience);
  if (answer.status != 0) fail("cannot farm on the job's other nodes: {}", trim(answer.output));
  std::vector<step::Lane> lanes;
  for (const auto& host : others)
    std::ranges::move(lanes_described(answer.output, host, span), std::back_inserter(lanes));
  return lanes;
}

void keep_mpi_to_one_node() {
  auto settings = md::mpi_settings(md::Mpi::Unknown);
  settings.merge(md::one_host_settings(md::Mpi::Unknown));
  for (const auto& [name, value] : settings) setenv(name.c_str(), value.c_str(), 0);
}

}  // namespace gpuq::launch
