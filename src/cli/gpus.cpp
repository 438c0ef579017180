#include <fmt/format.h>

#include <algorithm>

#include "backend/backend.h"
#include "backend/cluster.h"
#include "cli/commands.h"
#include "cli/json_output.h"
#include "cli/usage.h"
#include "os/environment.h"
#include "syntax/amounts.h"
#include "syntax/card_share.h"
#include "syntax/sharing_text.h"
#include "syntax/table.h"
#include "syntax/terminal.h"

namespace gpuq::cli {
namespace {

int parts_taken(const GpuUse& use) {
  int parts = 0;
  for (const auto& sharer : use.sharers) parts += sharer.card_parts;
  return parts;
}

Cell availability(const GpuUse& use) {
  if (use.drain) return {use.job ? "draining" : "drained", Colour::Red};
  if (use.job) return {"allocated", Colour::Yellow};
  return use.obstacle.empty() ? Cell("free", Colour::Green) : Cell("unavailable", Colour::Red);
}

// In JSON a shared card stays "allocated", for readers that know no other kind.
Cell availability_in_table(const GpuUse& use) {
  if (use.sharers.empty() || use.drain) return availability(use);
  const int taken = parts_taken(use);
  return {taken == parts_of_a_card ? "shared, full" : fmt::format("shared, {} taken", format_fraction(taken)),
          Colour::Yellow};
}

Json sharers_json(const GpuUse& use) {
  auto sharers = Json::array();
  for (const auto& [job, parts] : use.sharers)
    sharers.push_back({{"job", job}, {"gpu_share", share_as_ratio(parts)}});
  return sharers;
}

Json drain_json(const std::optional<Drain>& drain) {
  if (!drain) return {};
  return {{"reason", text_or_null(drain->reason)},
          {"user", drain->user},
          {"since", timestamp_or_null(drain->since)}};
}

Json gpu_use_json(const Gpu& gpu, const GpuUse& use, const GpuStatus& status) {
  auto processes = Json::array();
  for (const auto& process : status.processes) {
    processes.push_back(
        {{"pid", process.pid}, {"name", text_or_null(process.name)}, {"memory_bytes", process.memory}});
  }
  const auto place =
      card_name(gpu.uuid, gpu.index) == gpu.uuid ? split(gpu.uuid, ':') : std::vector<std::string_view>{};
  return {{"host", place.empty() ? os::host_name() : std::string(place[0])},
          {"index", place.empty() ? gpu.index : parse_count(place[1], 0)},
          {"uuid", place.empty() ? Json(gpu.uuid) : Json()},
          {"model", text_or_null(gpu.model)},
          {"memory_bytes", gpu.memory},
          {"state", availability(use).text},
          {"job", use.job == JobId{} ? std::nullopt : use.job},
          {"sharers", sharers_json(use)},
          {"obstacle", text_or_null(use.obstacle)},
          {"drain", drain_json(use.drain)},
          {"compute_mode", text_or_null(status.compute_mode)},
          {"utilisation_percent", status.utilisation},
          {"memory_used_bytes", status.memory_used},
          {"processes", processes}};
}

void print_gpu_uses_json(const MachineUse& use) {
  const auto& machine = use.snapshot.machine;
  const auto& status = use.snapshot.status;
  auto cards = Json::array();
  for (const auto& gpu : machine.gpus)
    cards.push_back(gpu_use_json(gpu, use.gpus.at(gpu.index), status.at(gpu.index)));
  print_json({{"simulated", machine.simulated()},
              {"driver_problem", text_or_null(machine.driver_problem)},
              {"drain", drain_json(use.drain)},
              {"gpus", cards}});
}

std::string holder_text(const GpuUse& use, const std::vector<JobRecord>& holders) {
  Words names;
  for (const auto& job : holders) {
    if (job.id == use.job || std::ranges::count(use.sharers, job.id, &CardSharer::job) > 0)
      names.push_back(fmt::format("{} ({})", label_of(job), job.spec.name));
  }
  return names.empty() ? "-" : fmt::to_string(fmt::join(names, ", "));
}

void print_gpu_uses(const MachineUse& use, Backend& backend) {
  const auto& machine = use.snapshot.machine;
  const auto& status = use.snapshot.status;
  JobQuery query;
  for (const auto& card : use.gpus) {
    if (card.job && card.sharers.empty()) query.jobs.emplace_back(*card.job);
    for (const auto& sharer : card.sharers) query.jobs.emplace_back(sharer.job);
  }
  const auto holders = query.jobs.empty() ? std::vector<JobRecord>{} : backend.jobs(query);
  const auto size_text = [](std::optional<Bytes> size) { return size ? format_size(*size) : "-"; };

  std::vector<Row> rows;
  std::string obstacles;
  for (const auto& gpu : machine.gpus) {
    const auto& card = use.gpus.at(gpu.index);
    const auto& load = status.at(gpu.index).utilisation;
    const auto name = card_name(gpu.uuid, gpu.index);
    rows.push_back({name, gpu.model.empty() ? "-" : gpu.model, size_text(gpu.memory),
                    size_text(status.at(gpu.index).memory_used), load ? fmt::format("{}%", *load) : "-",
                    availability_in_table(card), holder_text(card, holders)});
    if (!card.obstacle.empty()) obstacles += fmt::format("GPU {} {}.\n", name, printable(card.obstacle));
  }
  fmt::print("{}{}", format_table({"GPU", "MODEL", "MEMORY", "USED", "LOAD", "STATE", "JOB"}, rows),
             obstacles);
  if (use.drain) fmt::print("The machine is {}\n", printable(drain_text(*use.drain)));
  if (machine.simulated())
    fmt::print("These GPUs are simulated ({}), and report no load.\n", printable(machine.source));
}

}  // namespace

int gpus(const Words& words) {
  constexpr Usage usage{
      .synopsis = "gpus [OPTION...] [NODE...]",
      .about =
          "Lists the cards, with their load and the jobs that hold each. A card is taken from the moment\n"
          "that it is allocated, however idle it looks. On a cluster, name nodes to see only theirs.",
      .examples = "gpuq gpus",
  };
  bool json = false;
  const auto nodes = parse_arguments(usage, {json_flag(json)}, words);
  const auto backend = open_backend();
  auto cluster = backend->cluster();
  if (!cluster && !nodes.empty()) fail_usage(usage, "gpus takes no arguments, except on a cluster");
  if (!nodes.empty()) {
    std::vector<NodeUse> named;
    for (const auto& node : nodes) named.push_back(node_named(*cluster, node));
    cluster->nodes = std::move(named);
  }
  const auto use = cluster ? as_one_machine(*cluster) : backend->machine();
  const auto& problem = use.snapshot.machine.driver_problem;
  if (json) {
    print_gpu_uses_json(use);
  } else if (use.gpus.empty() && cluster) {
    fmt::print("Slurm has no GPU there.\n");
  } else if (use.gpus.empty()) {
    fmt::print("This machine has no GPU{}.\nGPUQ_MACHINE=demo simulates one that has four.\n",
               problem.empty() ? "" : ": " + printable(problem));
  } else {
    print_gpu_uses(use, *backend);
  }
  return 0;
}

}  // namespace gpuq::cli
