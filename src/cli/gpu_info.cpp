// gpu-info and gpu-free. Their standard output keeps the layout that sites' scripts parse.

#include <fmt/format.h>

#include "backend/backend.h"
#include "backend/choice.h"
#include "backend/cluster.h"
#include "cli/card_watch.h"
#include "cli/site_tools.h"
#include "cli/usage.h"
#include "syntax/terminal.h"

namespace gpuq::cli {
namespace {

// Without persistence mode, the driver can take several seconds to set up each card.
constexpr Seconds site_tool_patience{60};

std::string reading_or_dash(std::optional<int> reading) {
  return reading ? fmt::to_string(*reading) : "-";
}

struct HostCards {
  std::vector<CardStanding> cards{};
  std::string remark{};  // On their readings.
};

HostCards cards_of_node(const Words& named) {
  const auto cluster = open_backend()->cluster().value();
  const auto here = os::variable("SLURMD_NODENAME").value_or(os::host_name());
  if (named.empty() && find_node(cluster, here) == nullptr)
    fail("{} is not one of the cluster's nodes; name one, as `bhosts` lists them", here);
  const auto& node = node_named(cluster, named.empty() ? here : named[0]);
  if (node.gpus.empty()) fail("{} has no GPU", node.name);
  HostCards host{.remark = "on a cluster, only the cards of your own running jobs have readings"};
  for (const auto& gpu : node.gpus) {
    auto seen = gpu.seen.value_or(NodeGpu::Seen{{.model = gpu.type}});
    seen.card.index = static_cast<int>(host.cards.size());
    host.cards.push_back({seen.card, seen.status, obstacle_to(gpu, node)});
  }
  return host;
}

HostCards cards_of_host(const Usage& usage, const Words& named) {
  if (named.size() > 1) fail_usage(usage, "name only one host");
  if (uses_slurm()) return cards_of_node(named);
  if (!named.empty() && find_node({{{os::host_name()}, {"localhost"}}}, named[0]) == nullptr)
    fail("there is no host '{}'; the only one is {}", named[0], os::host_name());
  CardWatch watch;
  HostCards host{watch.look(site_tool_patience)};
  if (const auto& source = watch.description())
    host.remark = fmt::format("these GPUs are simulated ({}), and give no readings", *source);
  return host;
}

void print_readings(const std::vector<CardStanding>& cards) {
  std::size_t model_width = 15;
  for (const auto& card : cards) model_width = std::max(model_width, card.gpu.model.size());
  const std::string rule(model_width + 37, '=');
  fmt::print("{0}\nDevice  {1:<{2}} Temperature     Utilization\n{0}\n", rule, "Model", model_width);
  for (const auto& card : cards) {
    fmt::print("{:<7} {:<{}} {:<15} {:>3} %\n", card.gpu.index,
               card.gpu.model.empty() ? "-" : printable(card.gpu.model), model_width,
               reading_or_dash(card.status.temperature) + " C", reading_or_dash(card.status.utilisation));
  }
  fmt::print("{}\n", rule);
}

}  // namespace

int gpu_info(const Words& words) {
  constexpr Usage usage{
      .synopsis = "gpu-info [HOST]",
      .about =
          "Lists a host's cards, with their temperature and utilisation. Standard error says why any of\n"
          "them is not free.",
      .examples = "gpu-info",
  };
  const auto [cards, remark_on_readings] = cards_of_host(usage, parse_arguments(usage, {}, words));
  Words remarks;
  for (const auto& card : cards) {
    if (!card.obstacle.empty()) remarks.push_back(fmt::format("GPU {} {}", card.gpu.index, card.obstacle));
  }
  if (!remark_on_readings.empty()) remarks.push_back(remark_on_readings);
  for (const auto& remark : remarks) tell("gpu-info", "notice", remark);
  print_readings(cards);
  return 0;
}

int gpu_free(const Words& words) {
  constexpr Usage usage{
      .synopsis = "gpu-free [OPTION...] [HOST]",
      .about =
          "Prints the numbers of a host's free cards, with commas between; an empty line if there is none.\n"
          "A card that is allocated or leased is not free, however idle it looks. Looking reserves nothing:\n"
          "to take a card, submit a job or use `gpuq launch`.",
      .examples = "gpu-free",
  };
  bool uuids = false;
  const auto named =
      parse_arguments(usage, {flag("uuids", 0, "print UUIDs, which no reordering changes", uuids)}, words);
  if (uuids && uses_slurm()) fail("Slurm does not tell its cards' UUIDs; leave out --uuids");
  Words names;
  for (const auto& card : cards_of_host(usage, named).cards) {
    if (card.obstacle.empty())
      names.push_back(uuids ? printable(card.gpu.uuid) : fmt::to_string(card.gpu.index));
  }
  fmt::print("{}\n", fmt::join(names, ","));
  return 0;
}

}  // namespace gpuq::cli
