#include "schedule/misfit.h"

#include <fmt/format.h>

#include <algorithm>

#include "syntax/amounts.h"
#include "syntax/card_share.h"
#include "syntax/text.h"

namespace gpuq {
namespace {

using Part = Misfit::Part;

std::string describe_card(const Gpu& gpu) {
  Words details;
  if (!gpu.architecture.empty()) details.push_back(gpu.architecture);
  details.push_back(gpu.memory ? format_size(nominal_memory(gpu)) : "memory unknown");
  return fmt::format("{} ({})", gpu.model.empty() ? "of unknown model" : gpu.model, fmt::join(details, ", "));
}

// "2 Tesla K20m (kepler, 5G), 1 Tesla T4 (turing, 16G)"
std::string inventory(const Machine& machine) {
  std::map<std::string, int> counts;
  for (const auto& gpu : machine.gpus) ++counts[describe_card(gpu)];
  Words kinds;
  for (const auto& [kind, count] : counts) kinds.push_back(fmt::format("{} {}", count, kind));
  return fmt::to_string(fmt::join(kinds, ", "));
}

std::string commonest_type(const Machine& machine) {
  const auto cards_like = [&](const Gpu& gpu) {
    return std::ranges::count_if(machine.gpus,
                                 [&](const Gpu& other) { return is_of_type(other, type_of(gpu)); });
  };
  return type_of(*std::ranges::max_element(machine.gpus, {}, cards_like));
}

Misfit no_gpus(const Machine& machine, const std::string& asked) {
  const auto problem = machine.driver_problem.empty() ? "" : fmt::format(" ({})", machine.driver_problem);
  return {Part::Gpus,
          fmt::format("{}, but this machine has none{}; to try gpuq on simulated GPUs, set GPUQ_MACHINE=demo",
                      asked, problem),
          "0"};
}

// Finds the first of type, count and size that leaves too few cards.
Misfit too_few_cards(const Machine& machine, const Request& request) {
  auto asked = "the job asks for " + gpus_asked_text(request);
  const auto but_has = [&] { return fmt::format("{}, but this machine has {}", asked, inventory(machine)); };
  if (machine.gpus.empty()) return no_gpus(machine, asked);
  if (!request.gpu_type.empty()) asked += fmt::format(" of type '{}'", request.gpu_type);
  auto cards =
      suitable_cards(machine, {.gpus = request.gpus, .gpu_type = request.gpu_type, .cards = request.cards});
  if (cards.empty()) return {Part::GpuType, but_has(), commonest_type(machine)};
  if (std::ssize(cards) < request.gpus) return {Part::Gpus, but_has(), fmt::to_string(cards.size())};

  asked += fmt::format(" with at least {}{}", format_size(request.gpu_memory.value()),
                       request.card_parts > 0 ? " in that share" : "");
  const auto size_of = [&](int card) {
    return part_of_size(nominal_memory(machine.gpus[card]), request.card_parts);
  };
  std::ranges::sort(cards, std::greater(), size_of);
  return {Part::GpuMemory, but_has(), format_size(size_of(cards[request.gpus - 1]))};
}

std::optional<Misfit> no_p2p_set(const Placer& placer, const Demand& demand) {
  const auto has_p2p = [&](int count) {
    return placer.groups().best_class(demand.suitable, count).value() <= LinkClass::P2p;
  };
  int most = demand.request.gpus;
  if (most < 2 || demand.request.links != Links::P2p || has_p2p(most)) return std::nullopt;
  while (!has_p2p(most)) --most;
  const bool is_choosy = demand.suitable.size() < placer.machine().gpus.size();
  return Misfit{
      Part::Links,
      fmt::format("the job asks for {} GPUs with P2P between them, but {} of this machine's {}cards have it",
                  demand.request.gpus, most < 2 ? "no two" : fmt::format("at most {}", most),
                  is_choosy ? "suitable " : ""),
      std::string(name_of(Links::Best))};
}

}  // namespace

std::optional<Misfit> find_misfit(const Placer& placer, const Demand& demand) {
  const auto& machine = placer.machine();
  const auto& request = demand.request;
  if (std::ssize(demand.suitable) < request.gpus) return too_few_cards(machine, request);
  if (auto misfit = no_p2p_set(placer, demand)) return misfit;
  if (const int cpus = count_cpus(machine); request.cpus > cpus) {
    return Misfit{Part::Cpus,
                  fmt::format("the job asks for {} CPUs, but this machine has {} (in {})", *request.cpus,
                              cpus, count_of(machine.cores.size(), "core")),
                  fmt::to_string(cpus)};
  }
  if (request.memory > machine.memory) {
    return Misfit{Part::Memory,
                  fmt::format("the job asks for {} of memory, but this machine has {}",
                              format_size(*request.memory), format_size(machine.memory)),
                  format_size(machine.memory)};
  }
  return std::nullopt;
}

std::optional<Misfit> no_card_to_share(const Demand& demand, const std::map<int, std::string>& unshareable) {
  const auto refuses = [&](int card) { return unshareable.contains(card); };
  if (demand.request.card_parts == 0 || demand.suitable.empty() ||
      !std::ranges::all_of(demand.suitable, refuses))
    return std::nullopt;
  return Misfit{Part::Gpus,
                fmt::format("the job asks for {}, but every card that suits it {}, "
                            "and so cannot be shared (root can change that with `nvidia-smi -c DEFAULT`)",
                            gpus_asked_text(demand.request), unshareable.at(demand.suitable.front())),
                "1"};
}

}  // namespace gpuq
