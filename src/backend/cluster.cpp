#include "backend/cluster.h"

#include <algorithm>

#include "backend/backend.h"
#include "syntax/host_list.h"

namespace gpuq {

const NodeUse* find_node(const ClusterUse& cluster, std::string_view name) {
  const auto bare = [](std::string_view host) { return lower_case(trim(host.substr(0, host.find('.')))); };
  const auto found =
      std::ranges::find_if(cluster.nodes, [&](const NodeUse& node) { return node.name == name; });
  if (found != cluster.nodes.end()) return &*found;
  const auto alike =
      std::ranges::find(cluster.nodes, bare(name), [&](const NodeUse& node) { return bare(node.name); });
  return alike == cluster.nodes.end() ? nullptr : &*alike;
}

const NodeUse& node_named(const ClusterUse& cluster, std::string_view name) {
  if (const auto* node = find_node(cluster, name)) return *node;
  Words names;
  for (const auto& node : cluster.nodes) names.push_back(node.name);
  fail("the cluster has no node '{}'; its nodes are {}", name, compress_hosts(names, true));
}

std::string obstacle_to(const NodeGpu& gpu, const NodeUse& node) {
  if (gpu.allocated) return "is allocated to a job";
  return node.obstacle.empty() ? "" : fmt::format("is on {}, which {}", node.name, node.obstacle);
}

MachineUse as_one_machine(const ClusterUse& cluster) {
  MachineUse use;
  auto& machine = use.snapshot.machine;
  for (int cpu = 0; const auto& node : cluster.nodes) {
    machine.memory += node.memory;
    for (int core = 0; core < node.sockets * node.cores_per_socket; ++core) {
      auto& threads = machine.cores.emplace_back().cpus;
      while (std::ssize(threads) < node.threads_per_core) threads.push_back(cpu++);
    }
    for (int index = 0; const auto& gpu : node.gpus) {
      const auto seen = gpu.seen.value_or(NodeGpu::Seen{{.model = gpu.type}});
      machine.gpus.push_back({.index = static_cast<int>(machine.gpus.size()),
                              .uuid = card_place(node.name, index++),
                              .model = seen.card.model,
                              .memory = seen.card.memory});
      use.snapshot.status.push_back(seen.status);
      // Which job has the card is not known where the site hides other users' jobs. No job has the number 0.
      use.gpus.push_back(gpu.allocated ? GpuUse{gpu.job.value_or(JobId{})}
                                       : GpuUse{{}, obstacle_to(gpu, node)});
      for (const auto& [job, parts] : gpu.sharers) use.gpus.back().sharers.push_back({job, parts});
    }
  }
  for (const auto& queue : cluster.queues) use.queues.push_back(queue.rules);
  return use;
}

}  // namespace gpuq
