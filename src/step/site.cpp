#include "step/site.h"

#include <fmt/format.h>
#include <sched.h>

#include <algorithm>

#include "job/variables.h"
#include "step/cores.h"
#include "syntax/amounts.h"
#include "syntax/text.h"

namespace gpuq::step {
namespace {

template <typename Member>
std::string list_of(const std::vector<Card>& cards, Member Card::* member) {
  std::string list;
  for (const auto& card : cards) list += fmt::format("{}{}", list.empty() ? "" : ",", card.*member);
  return list;
}

// The reserved CPUs come first, so that steps go to the shared ones last.
Resources resources_of(const StartMark& mark) {
  const auto& given = mark.allocation;
  const auto devices = split(mark.visible_devices, ',');
  Resources all{.cpus = core_by_core(given.cpus)};
  for (std::size_t at = 0; at < given.gpus.size(); ++at)
    all.cards.push_back({given.gpus[at], given.gpu_uuids.at(at), std::string(devices.at(at))});
  std::ranges::copy_if(core_by_core(given.allowed_cpus), std::back_inserter(all.cpus),
                       [&](int cpu) { return std::ranges::count(given.cpus, cpu) == 0; });
  return all;
}

bool is_bound_to(const std::vector<int>& pool) {
  cpu_set_t others;
  if (sched_getaffinity(0, sizeof others, &others) != 0) return true;
  for (const int cpu : pool) CPU_CLR(cpu, &others);
  return CPU_COUNT(&others) == 0;
}

std::vector<int> numbers_in_variable(const char* name) {
  const auto list = os::variable(name);
  return list ? parse_ranges(*list) : std::vector<int>{};
}

std::optional<int> step_in_variable(const char* name, const Attempt& attempt) {
  const Path mark = os::variable(name).value_or("");
  const auto number = to_integer(mark.filename().native());
  if (!number || mark.parent_path() != attempt.steps_folder()) return std::nullopt;
  return static_cast<int>(*number);
}

void narrow_to_parent(Site& site, int parent) {
  site.parent_step = parent;
  site.card_holder = step_in_variable(card_holder_variable, site.attempt);
  const auto cards = numbers_in_variable("GPUQ_GPUS");
  const auto cpus = numbers_in_variable("GPUQ_CPUS");
  std::erase_if(site.pool.cards,
                [&](const Card& card) { return std::ranges::count(cards, card.number) == 0; });
  std::erase_if(site.pool.cpus, [&](int cpu) { return std::ranges::count(cpus, cpu) == 0; });
  // Under a farm's MPS daemon, the job's numbers mean other cards.
  const auto visible = os::variable("CUDA_VISIBLE_DEVICES").value_or("");
  for (auto& card : site.pool.cards) {
    if (std::ranges::count(split(visible, ','), card.uuid) > 0) card.device = card.uuid;
  }
  if (const auto step = site.attempt.step(parent)) site.overseers.push_back(step->launcher.pid);
}

}  // namespace

std::optional<Site> Site::from_environment() {
  const auto folder = os::variable(attempt_variable);
  if (!folder) return std::nullopt;
  Site site{.attempt = Attempt(*folder)};
  const auto mark = site.attempt.start_mark();
  if (!mark || mark->job == JobId{}) {
    fail("the job that this shell belongs to is no longer running. Start a new shell, or unset {}.",
         attempt_variable);
  }
  site.job = mark->job;
  site.leader = mark->leader.pid;
  site.pool = resources_of(*mark);
  site.is_bound = is_bound_to(site.pool.cpus);
  if (const auto leader = os::find_process(site.leader)) site.overseers.push_back(leader->parent);

  if (const auto parent = step_in_variable(step_variable, site.attempt)) narrow_to_parent(site, *parent);
  return site;
}

std::string card_numbers(const std::vector<Card>& cards) {
  return list_of(cards, &Card::number);
}

std::string card_devices(const std::vector<Card>& cards) {
  return list_of(cards, &Card::device);
}

os::Environment resource_variables(const Resources& resources) {
  auto cpus = resources.cpus;
  std::ranges::sort(cpus);
  return {
      {"CUDA_VISIBLE_DEVICES", card_devices(resources.cards)},   {"GPUQ_GPUS", card_numbers(resources.cards)},
      {"GPUQ_GPU_UUIDS", list_of(resources.cards, &Card::uuid)}, {"GPUQ_CPUS", format_ranges(cpus)},
      {"GPUQ_CPU_COUNT", fmt::to_string(cpus.size())},
  };
}

}  // namespace gpuq::step
