#include "step/charge.h"

#include "job/variables.h"

namespace gpuq::step {
namespace {

// Consecutive items for each task. If there are too few, consecutive tasks share one.
template <typename Item>
std::vector<Item> part_for(int rank, int tasks, const std::vector<Item>& items) {
  if (items.empty()) return {};
  const auto first = std::ssize(items) * rank / tasks;
  const auto last = std::max(first + 1, std::ssize(items) * (rank + 1) / tasks);
  return {items.begin() + first, items.begin() + last};
}

}  // namespace

Place Charge::place_of(int rank) const {
  Resources own{resources.cards, site.pool.cpus};
  if (plan.split_cards) own.cards = part_for(rank, plan.tasks, resources.cards);
  if (const auto& map = plan.card_by_rank; !map.empty())
    own.cards = {resources.cards.at(map[rank % map.size()])};
  if (plan.split_cpus) own.cpus = part_for(rank, plan.tasks, resources.cpus);
  return {.step = number, .rank = rank, .of_step = resources, .of_task = std::move(own)};
}

os::Environment Charge::environment_of(const Place& place, const TaskSetup& setup) const {
  auto environment = plan.environment;
  for (const auto& [name, value] : setup.variables) {
    environment.erase(name);
    if (!value.empty()) environment[name] = value;
  }
  for (const auto& [name, value] : resource_variables(place.of_task)) environment[name] = value;
  environment[step_variable] = mark_path();
  if (!claim.held().cards.empty()) environment[card_holder_variable] = mark_path();
  return environment;
}

void list_added_variables(const os::Environment& before, os::Environment& environment) {
  auto& names = environment[job_variables_variable];
  for (const auto& [name, value] : environment) {
    if (!before.contains(name)) names += ' ' + name;
  }
}

}  // namespace gpuq::step
