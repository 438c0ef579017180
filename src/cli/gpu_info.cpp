// gpu-info and gpu-free. Their standard output keeps the layout that sites' scripts parse.

#include <fmt/format.h>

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
      .synopsis = "gpu-info",
      .about =
          "Lists this host's cards, with their temperature and utilisation. Standard error says why any of\n"
          "them is not free.",
      .examples = "gpu-info",
  };
  if (!parse_arguments(usage, {}, words).empty()) fail_usage(usage, "gpu-info takes no arguments");
  CardWatch watch;
  const auto cards = watch.look(site_tool_patience);
  Words remarks;
  for (const auto& card : cards) {
    if (!card.obstacle.empty()) remarks.push_back(fmt::format("GPU {} {}", card.gpu.index, card.obstacle));
  }
  if (const auto& source = watch.description())
    remarks.push_back(fmt::format("these GPUs are simulated ({}), and give no readings", *source));
  for (const auto& remark : remarks) tell("gpu-info", "notice", remark);
  print_readings(cards);
  return 0;
}

int gpu_free(const Words& words) {
  constexpr Usage usage{
      .synopsis = "gpu-free [OPTION...]",
      .about =
          "Prints the numbers of this host's free cards, with commas between; an empty line if there is "
          "none.\n"
          "A card that is allocated or leased is not free, however idle it looks. Looking reserves nothing:\n"
          "to take a card, submit a job or use `gpuq launch`.",
      .examples = "gpu-free",
  };
  bool uuids = false;
  if (!parse_arguments(usage, {flag("uuids", 0, "print UUIDs, which no reordering changes", uuids)}, words)
           .empty())
    fail_usage(usage, "gpu-free takes no arguments");
  Words names;
  for (const auto& card : CardWatch().look(site_tool_patience)) {
    if (card.obstacle.empty())
      names.push_back(uuids ? printable(card.gpu.uuid) : fmt::to_string(card.gpu.index));
  }
  fmt::print("{}\n", fmt::join(names, ","));
  return 0;
}

}  // namespace gpuq::cli
