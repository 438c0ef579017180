#include "doctor/cluster.h"

#include <fmt/format.h>

#include <algorithm>

#include "syntax/host_list.h"

namespace gpuq::doctor {
namespace {

Check check_nodes(const std::vector<NodeUse>& nodes) {
  std::size_t cards = 0;
  Words closed;
  for (const auto& node : nodes) {
    cards += node.gpus.size();
    if (!node.obstacle.empty()) closed.push_back(node.name);
  }
  const auto size = fmt::format("Jobs go to Slurm, which has {} and {}.", count_of(nodes.size(), "node"),
                                count_of(cards, "GPU"));
  if (closed.empty() && !nodes.empty()) return {"cluster", Verdict::Fine, size};
  return {
      "cluster", closed.size() == nodes.size() ? Verdict::Problem : Verdict::Advice,
      fmt::format("{} No job can start on {}.", size, nodes.empty() ? "it" : compress_hosts(closed, true)),
      "`bhosts -l` gives the reasons. An administrator must put them right."};
}

Check check_links(const std::vector<NodeUse>& nodes) {
  Words unknown;
  for (const auto& node : nodes) {
    if (node.sockets > 1 && node.gpus.size() > 2 && node.gpus[0].sockets.empty())
      unknown.push_back(node.name);
  }
  if (unknown.empty()) return {"links", Verdict::Fine, "A job can ask Slurm for the cards of one socket."};
  return {"links", Verdict::Advice,
          fmt::format("Slurm does not know which socket each card of {} is on, "
                      "so a multi-GPU job may get cards that are far apart.",
                      compress_hosts(unknown, true)),
          "Ask an administrator for `Cores` in gres.conf; `gpuq topo --slurm` on a node prints the lines."};
}

}  // namespace

Checks check_cluster(const ClusterUse& cluster, const SlurmSettings& settings) {
  Checks checks{check_nodes(cluster.nodes), check_links(cluster.nodes)};
  for (const auto& [name, partition] : settings.queues) {
    const auto name_of_queue = [](const ClusterQueue& queue) { return queue.rules.name; };
    if (std::ranges::count(cluster.queues, partition, name_of_queue) > 0) continue;
    checks.push_back(
        {"settings", Verdict::Problem,
         fmt::format("The queue {} stands for the partition {}, which Slurm lacks.", name, partition),
         "Correct [slurm.queues] in gpuq.toml; `sinfo` lists the partitions."});
  }
  return checks;
}

Checks check_shared_disks(const Disk& jobs, const Disk& program) {
  constexpr const char* fix = "set `folder` under [slurm] in gpuq.toml to one that all nodes share.";
  Check files{"state", Verdict::Fine, fmt::format("Jobs' files are in {}.", jobs.folder.native())};
  if (!jobs.writable || jobs.free == 0 || !jobs.has_free_inodes) {
    files = {"state", Verdict::Problem, files.text + " Nothing can be written there.",
             fmt::format("Make room, or {}", fix)};
  } else if (jobs.medium != Medium::Network) {
    files = {"state", Verdict::Advice, files.text + " That is on this machine's own disk.",
             fmt::format("Unless the nodes mount it, {}", fix)};
  }
  if (program.medium == Medium::Network) return {files};
  return {
      files,
      {"program", Verdict::Advice,
       fmt::format("Jobs start gpuq from {}, which is on this machine's own disk.", program.folder.native()),
       "See that every node has it at that path, or install it on a shared file system."}};
}

}  // namespace gpuq::doctor
