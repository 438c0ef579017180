#include "node/card_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "job/indices.h"
#include "schedule/linked_groups.h"
#include "syntax/amounts.h"

namespace gpuq::node {
namespace {

Words devices_for(const SlurmJob& job, const Machine& machine) {
  if (!job.devices.empty()) return job.devices;
  const bool sees_no_others = machine.gpus.size() <= job.gpus.size();
  Words devices;
  for (const int gpu : job.gpus)
    devices.push_back(std::to_string(sees_no_others ? std::ssize(devices) : gpu));
  return devices;
}

std::vector<Gpu> cards_named(const Words& devices, const Machine& machine) {
  std::vector<Gpu> cards;
  for (const auto& device : devices) {
    const auto card = std::ranges::find_if(machine.gpus, [&](const Gpu& gpu) {
      return gpu.cuda_index == to_integer(device) || gpu.uuid == device;
    });
    if (card == machine.gpus.end()) return {};
    cards.push_back(*card);
  }
  return cards;
}

LinkClass link_among(const std::vector<Gpu>& cards, const Machine& machine) {
  Cards indices(cards.size());
  std::ranges::transform(cards, indices.begin(), &Gpu::index);
  std::ranges::sort(indices);
  return weakest_link(machine, indices);
}

std::string cards_text(const SlurmJob& job) {
  return fmt::format("GPU{} {} of {}", job.gpus.size() > 1 ? "s" : "", fmt::join(job.gpus, ","),
                     job.hosts.front());
}

std::string account_of(const SlurmJob& job, const CardCheck& check, const Machine& machine) {
  std::set<std::string> models;
  for (const auto& card : check.cards) models.insert(card.model.empty() ? "unknown model" : card.model);
  auto text = fmt::format("Slurm gave this job {} ({}{})", cards_text(job),
                          machine.simulated() ? "simulated " : "", fmt::join(models, ", "));
  if (check.link)
    text +=
        check.link <= LinkClass::P2p ? fmt::format(", linked by {}", name_of(*check.link)) : ", not linked";
  if (machine.simulated()) return text;
  const auto others = machine.gpus.size() - check.cards.size();
  return others == 0 ? text + "; it can see no other"
                     : fmt::format("{}; only CUDA_VISIBLE_DEVICES keeps it off {}", text,
                                   others == 1 ? "the other" : fmt::format("the other {}", others));
}

// Of cards without peer-to-peer.
std::optional<std::string> link_warning(const SlurmJob& job, const Request& request, const Machine& machine) {
  const Cards all = numbers_below(machine.gpus.size());
  const auto best = LinkedGroups(machine).best_class(all, static_cast<int>(job.gpus.size()));
  const bool sees_others = machine.gpus.size() > job.gpus.size();
  const bool has_better = best && *best <= LinkClass::P2p;
  if (request.links == Links::Any || (request.links == Links::Best && sees_others && !has_better))
    return std::nullopt;
  return fmt::format(
      "{} have no peer-to-peer link, so a run that spans them may be hardly faster than on one. {}",
      cards_text(job),
      has_better ? "The node has linked ones: `gpuq topo --slurm` there prints what Slurm must be told."
                 : "`gpuq topo`, in a job with all of the node's cards, shows whether any are linked.");
}

void warn_of_small_cards(const SlurmJob& job, const Request& request, CardCheck& check) {
  for (std::size_t at = 0; at < check.cards.size(); ++at) {
    const auto memory = check.cards[at].memory;
    // The driver keeps some of a card's memory for itself.
    if (!memory || *memory + *memory / 10 >= request.gpu_memory.value_or(0)) continue;
    check.warnings.push_back(fmt::format("GPU {} has {} of memory, less than the {} that the job asked for",
                                         job.gpus[at], format_size(*memory),
                                         format_size(*request.gpu_memory)));
  }
}

}  // namespace

CardCheck check_cards(const SlurmJob& job, const Request& request, const Machine& machine) {
  CardCheck check{.devices = devices_for(job, machine)};
  if (job.gpus.empty()) {
    if (request.gpus > 0)
      check.warnings.push_back(fmt::format("Slurm named no GPU of {} for this job, though it asked for {}",
                                           job.hosts.front(), request.gpus));
    return check;
  }
  check.cards = cards_named(check.devices, machine);
  if (check.cards.empty()) {
    check.warnings.push_back(fmt::format(
        "Slurm gave this job {}, but gpuq can neither check nor sample what the driver does not show: {}",
        cards_text(job),
        machine.driver_problem.empty()
            ? fmt::format("it has {}, and CUDA_VISIBLE_DEVICES is {}", count_of(machine.gpus.size(), "GPU"),
                          fmt::join(check.devices, ","))
            : machine.driver_problem));
    return check;
  }
  if (check.cards.size() > 1) check.link = link_among(check.cards, machine);
  check.account = account_of(job, check, machine);
  if (auto warning = check.link > LinkClass::P2p ? link_warning(job, request, machine) : std::nullopt)
    check.warnings.push_back(std::move(*warning));
  warn_of_small_cards(job, request, check);
  return check;
}

}  // namespace gpuq::node
