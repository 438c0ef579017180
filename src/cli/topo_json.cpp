#include "cli/json_output.h"
#include "cli/topo_views.h"
#include "machine/closest_groups.h"
#include "syntax/amounts.h"

namespace gpuq::cli {
namespace {

Json known_or_null(std::string_view text) {
  return text.empty() ? Json() : Json(text);
}

Json topo_gpu(const Gpu& gpu, const GpuStatus& status) {
  return {{"index", gpu.index},
          {"cuda_index", gpu.cuda_index},
          {"minor", gpu.minor},
          {"uuid", gpu.uuid},
          {"bus_id", known_or_null(gpu.bus_id)},
          {"model", known_or_null(gpu.model)},
          {"architecture", known_or_null(gpu.architecture)},
          {"memory_bytes", gpu.memory},
          {"socket", gpu.socket},
          {"near_cpus", known_or_null(format_ranges(gpu.near_cpus))},
          {"compute_mode", known_or_null(status.compute_mode)},
          {"compute_processes", status.processes.size()},
          {"problem", known_or_null(status.problem)}};
}

Json topo_links(const Machine& machine) {
  auto links = Json::array();
  for (std::size_t first = 0; first < machine.gpus.size(); ++first) {
    for (std::size_t second = first + 1; second < machine.gpus.size(); ++second) {
      const auto& link = machine.links[first][second];
      links.push_back({{"between", {first, second}},
                       {"class", name_of(class_of(link))},
                       {"nvlinks", link.nvlinks},
                       {"pci_path", known_or_null(name_of(link.path))}});
    }
  }
  return links;
}

}  // namespace

void print_machine_json(const Snapshot& snapshot) {
  const auto& machine = snapshot.machine;
  auto sockets = Json::array();
  for (const int socket : sockets_of(machine)) {
    sockets.push_back({{"index", socket},
                       {"cores", std::ranges::count(machine.cores, socket, &Core::socket)},
                       {"cpus", known_or_null(format_ranges(cpus_of_socket(machine, socket)))}});
  }
  auto gpus = Json::array();
  for (const auto& gpu : machine.gpus) gpus.push_back(topo_gpu(gpu, snapshot.status[gpu.index]));
  print_json({{"simulated", machine.simulated()},
              {"source", known_or_null(machine.source)},
              {"memory_bytes", machine.memory},
              {"sockets", sockets},
              {"gpus", gpus},
              {"links", topo_links(machine)},
              {"groups", closest_groups(machine)},
              {"driver_problem", known_or_null(machine.driver_problem)},
              {"notes", machine.notes}});
}

}  // namespace gpuq::cli
