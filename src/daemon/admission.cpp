#include "daemon/admission.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "schedule/order/limit_words.h"
#include "syntax/amounts.h"
#include "syntax/card_share.h"
#include "syntax/text.h"

namespace gpuq::daemon {
namespace {

using MisfitPart = Misfit::Part;

QueueRules queue_named(std::string_view name, const std::vector<QueueRules>& queues) {
  if (queues.empty()) return {name.empty() ? default_queue_name : std::string(name)};
  const auto usual = std::ranges::find(queues, true, &QueueRules::is_default);
  const auto named = name.empty() ? usual : std::ranges::find(queues, name, &QueueRules::name);
  if (named != queues.end()) return *named;
  Words names(queues.size());
  std::ranges::transform(queues, names.begin(), &QueueRules::name);
  const auto meant =
      std::ranges::find_if(names, [&](const auto& known) { return !did_you_mean(name, {known}).empty(); });
  throw MisfitError({MisfitPart::Queue,
                     fmt::format("there is no partition '{}', only {}", name, fmt::join(names, ", ")),
                     meant != names.end() ? *meant : usual->name});
}

// How many cards one job of this queue can have.
int most_cards(const QueueRules& queue, const Machine& machine) {
  const auto is_its = [&](const Gpu& gpu) {
    return !queue.gpus || std::ranges::count(*queue.gpus, gpu.index) > 0;
  };
  return std::min(static_cast<int>(std::ranges::count_if(machine.gpus, is_its)),
                  queue.max_gpus.value_or(max_machine_gpus));
}

void claim_whole_machine(Request& request, int cards, const Machine& machine) {
  int cpus = 0;
  for (const auto& core : machine.cores) cpus += static_cast<int>(core.cpus.size());
  request.cpus = std::max(request.cpus.value_or(0), cpus);
  if (request.gpus == 0) request.gpus = cards;
}

JobSpec in_queue(JobSpec spec, const QueueRules& queue, Dispatcher& dispatcher) {
  auto& request = spec.request;
  spec.queue = queue.name;
  request.cards = queue.gpus;
  if (!spec.time_limit) spec.time_limit = queue.time_limit;
  if (queue.time_limit && spec.time_limit > queue.time_limit) {
    const auto most = format_duration(*queue.time_limit);
    throw MisfitError({MisfitPart::TimeLimit,
                       fmt::format("the job asks for {}, but partition '{}' allows {}",
                                   format_duration(*spec.time_limit), queue.name, most),
                       fmt::format("{}s", queue.time_limit->count())});
  }
  const int cards = most_cards(queue, dispatcher.machine());
  if (request.whole_machine) claim_whole_machine(request, cards, dispatcher.machine());
  if (request.gpus > cards && std::cmp_less(cards, dispatcher.machine().gpus.size())) {
    throw MisfitError({MisfitPart::Gpus,
                       fmt::format("the job asks for {}, but partition '{}' allows {}",
                                   gpus_asked_text(request), queue.name, cards),
                       fmt::to_string(cards)});
  }
  if (auto misfit = dispatcher.misfit(request)) throw MisfitError(std::move(*misfit));
  return spec;
}

void check_limits(const JobRecord& job, const std::optional<std::string>& from, const State& state) {
  auto misfit = beyond_limits(job, state.settings, state.dispatcher.machine());
  if (!misfit) misfit = no_room_to_wait(job, from, state.queue.line(), state.settings);
  if (misfit) throw MisfitError(std::move(*misfit));
}

[[noreturn]] void refuse_dependency(std::string cause) {
  throw MisfitError({MisfitPart::Dependency, std::move(cause)});
}

void check_target(const Condition& condition, const std::optional<Indices>& tasks, Queue& queue) {
  const auto other = queue.find(condition.job.id);
  const bool is_array = queue.store().is_array(condition.job.id);
  const bool pairs_tasks = is_array && tasks && condition.task_by_task;
  const auto& needed = pairs_tasks ? tasks : condition.job.tasks;
  if (!other || (needed && !is_array)) refuse_dependency("there is no job " + label_of(condition.job));
  if (!needed) return;
  const auto missing = *needed - queue.store().all_tasks(other->id);
  if (missing.empty()) return;
  refuse_dependency(fmt::format("{}there is no job {}",
                                pairs_tasks ? "each task waits for its counterpart, but " : "",
                                label_of({other->id, missing})));
}

void check_no_cycle(const Dependencies& dependencies, JobId self, Queue& queue) {
  const auto& own = *queue.unfinished(self);
  std::set<JobId> seen;
  for (std::vector unvisited{&dependencies}; !unvisited.empty();) {
    const auto* next = unvisited.back();
    unvisited.pop_back();
    for (const auto& alternatives : *next) {
      for (const auto& condition : alternatives) {
        if (is_meant(own, condition.job))
          refuse_dependency(fmt::format("job {} would wait for itself", label_of(own)));
        for (const auto* other : queue.unfinished_parts(condition.job)) {
          if (seen.insert(other->id).second) unvisited.push_back(&other->spec.dependencies);
        }
      }
    }
  }
}

}  // namespace

JobSpec fit_to_queue(const JobSpec& spec, State& state, const std::optional<Entrant>& entrant) {
  auto names = split(spec.queue, ',');
  if (names.empty()) names.emplace_back();
  for (std::size_t at = 0;; ++at) {
    try {
      auto fitted = in_queue(spec, queue_named(names[at], state.settings.queues), state.dispatcher);
      if (entrant) check_limits({.user = entrant->user, .spec = fitted}, entrant->from, state);
      return fitted;
    } catch (const MisfitError&) {
      if (at + 1 == names.size()) throw;
    }
  }
}

void check_dependencies(const Dependencies& dependencies, const std::optional<Indices>& tasks,
                        std::optional<JobId> self, Queue& queue) {
  std::size_t count = 0;
  for (const auto& alternatives : dependencies) {
    for (const auto& condition : alternatives) {
      if (++count > max_conditions)
        refuse_dependency(
            fmt::format("a job can depend on at most {} others; make them an array", max_conditions));
      if (condition.kind != Condition::Kind::NoNamesake) check_target(condition, tasks, queue);
    }
  }
  if (self) check_no_cycle(dependencies, *self, queue);
}

}  // namespace gpuq::daemon
