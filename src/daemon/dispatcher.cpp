#include "daemon/dispatcher.h"

#include <fmt/format.h>

#include <algorithm>

#include "daemon/drains.h"
#include "daemon/shared_cards.h"
#include "daemon/transitions.h"
#include "supervisor/lease.h"

namespace gpuq::daemon {
namespace {

// How long everything else may wait for the driver before a start.
constexpr Milliseconds dispatch_patience{250};

// Nothing announces the end of a process outside the queue.
constexpr Seconds obstacle_interval{2};

bool uses_gpus(const Plan& plan) {
  return std::ranges::any_of(plan.starts, [](const Start& start) { return !start.allocation.gpus.empty(); });
}

}  // namespace

Dispatcher::Dispatcher(const Instance& instance, Queue& queue, Gatekeeper& gatekeeper, const Fences& fences,
                       const Settings& settings)
    : queue_(queue),
      gatekeeper_(gatekeeper),
      fences_(fences),
      settings_(settings),
      mark_(queue_mark(instance.state)),
      hardware_(instance.machine) {
  find_obstacles();
}

std::vector<Launch> Dispatcher::dispatch() {
  bool just_looked = hardware_.take_late_answer();
  if (just_looked) find_obstacles();
  gatekeeper_.review(current_time());
  if (!just_looked && cards_are_worth_watching() &&
      os::SteadyClock::now() >= last_look_ + obstacle_interval) {
    look(dispatch_patience);
    just_looked = true;
  }
  std::vector<Launch> launches;
  while (true) {
    auto plan = make_plan();
    if (!just_looked && !machine().simulated() && uses_gpus(plan)) {
      look(dispatch_patience);
      just_looked = true;
    } else if (follow(std::move(plan), launches)) {
      return launches;
    }
  }
}

// False if the rest of the plan no longer holds: a lease was refused, a start moved a gate, or an array has
// more tasks to go before the next job. Each time a job has started or a card has been ruled out, so
// replanning ends.
bool Dispatcher::follow(Plan plan, std::vector<Launch>& launches) {
  const auto now = current_time();
  for (auto& start : plan.starts) {
    auto launch = lease_cards(start);
    if (!launch) return false;
    promise_ = plan.promise;
    const auto& job = *queue_.unfinished(start.job);
    const bool has_more_tasks = job.array && job.array->tasks.size() > 1;
    if (has_more_tasks) launch->job = single_out_next_task(job);
    launch->fences = fences_.around(start, machine());
    launch->visible_devices = visible_devices(start);
    queue_.change(launch->job, [&](JobRecord& record) { begin_attempt(record, start, now); });
    launches.push_back(std::move(*launch));
    if (gatekeeper_.review(now) || has_more_tasks) return false;
  }
  for (const auto id : plan.began_links_wait)
    queue_.change(id, [&](JobRecord& job) { job.links_wait_began = now; });
  gatekeeper_.review(now);
  promise_ = plan.promise;
  reconsider_at_ = plan.reconsider_at;
  awaits_shareable_card_ = plan.awaits_shareable_card;
  return true;
}

// Each task has a wait for links of its own. Otherwise, once one had run out, no later task would wait at
// all.
JobId Dispatcher::single_out_next_task(const JobRecord& array) {
  const auto id = array.id;
  const bool has_waited = array.links_wait_began.has_value();
  const auto task = queue_.single_out(id, Indices::of({array.array->tasks.front()}));
  if (has_waited) queue_.change(id, [](JobRecord& rest) { rest.links_wait_began.reset(); });
  return task;
}

std::optional<Misfit> Dispatcher::misfit(const Request& request) {
  if (request.gpus > 0 && machine().gpus.empty())
    look(inspect_patience);  // The driver may have come up since.
  if (request.card_parts > 0 && scheduler_->misfit(request, unshareable_cards(hardware_.snapshot())))
    look(inspect_patience);  // Likewise, the compute mode may have been changed.
  return scheduler_->misfit(request, unshareable_cards(hardware_.snapshot()));
}

WaitReasons Dispatcher::reasons() const {
  return {settings_, machine(), queue_.store(), queue_.running(),
          [this](Standing& standing) { return scheduler_->explain(situation(standing)); }};
}

std::optional<MachineUse> Dispatcher::inspect(os::Instant asked) {
  if (!hardware_.has_looked_since(asked)) return std::nullopt;
  find_obstacles();
  MachineUse use{hardware_.snapshot(), std::vector<GpuUse>(machine().gpus.size()), settings_.queues,
                 settings_.kill_wait};
  if (!hardware_.doubt().empty()) use.snapshot.status.assign(use.gpus.size(), {});
  const auto holders = card_holders();
  const Drains drains(queue_.store(), machine());
  const auto unavailable = drains.added_to(obstacles_);
  use.drain = drains.of_machine;
  for (const auto& gpu : machine().gpus) {
    auto& card = use.gpus[gpu.index];
    if (const auto held = holders.find(gpu.uuid); held != holders.end()) {
      card.job = held->second.front().job;
      if (held->second.front().card_parts > 0) card.sharers = held->second;
    }
    if (drains.of_cards.contains(gpu.index)) card.drain = drains.of_cards.at(gpu.index);
    if (unavailable.contains(gpu.index)) card.obstacle = unavailable.at(gpu.index);
    if (card.obstacle.empty() && !card.job && use.drain) card.obstacle = "is in a drained machine";
  }
  reconsider_at_ = current_time();  // What was seen may let a job start.
  return use;
}

Shares Dispatcher::shares() const {
  const auto ledger = queue_.store().use_ledger();
  return Standing(settings_, machine(), ledger, queue_.running(), current_time()).shares(queue_.line());
}

void Dispatcher::charge(JobId job, Time ended) {
  const auto& record = queue_.running().at(job);
  auto ledger = queue_.store().use_ledger();
  queue_.store().save_use(record.user, charge_run(ledger, record, ended, machine(), settings_.fair_share));
}

void Dispatcher::watch(os::Poller& poller) {
  hardware_.watch(poller);
}

std::optional<os::Instant> Dispatcher::next_try() const {
  std::optional<os::Instant> next;
  if (reconsider_at_) next = os::SteadyClock::now() + (*reconsider_at_ - current_time());
  if (cards_are_worth_watching())
    next = std::min(next.value_or(os::Instant::max()), last_look_ + obstacle_interval);
  return next;
}

// A queue's cards may have changed since it admitted the job. This spares rewriting all that wait in it.
const JobRecord& Dispatcher::as_its_queue_is_now(JobId id) const {
  const auto& job = *queue_.unfinished(id);
  const auto* rules = find_queue(settings_, job.spec.queue);
  if (rules == nullptr || rules->gpus == job.spec.request.cards) return job;
  adjusted_ = job;
  adjusted_.spec.request.cards = rules->gpus;
  return adjusted_;
}

Situation Dispatcher::situation(Standing& standing) const {
  const auto find = [this](JobId id) { return queue_.unfinished(id); };
  return {.line = [this, &standing, find] { return standing.walk(queue_.line(), find); },
          .waiting = [this](JobId id) -> const JobRecord& { return as_its_queue_is_now(id); },
          .running = queue_.running(),
          .unavailable = Drains(queue_.store(), machine()).added_to(obstacles_),
          .now = current_time(),
          .policy = {settings_.links_wait, settings_.kill_wait, settings_.reserve},
          .promise = promise_,
          .unshareable = unshareable_cards(hardware_.snapshot())};
}

Plan Dispatcher::make_plan() const {
  if (queue_.line().lanes().empty() || Drains(queue_.store(), machine()).of_machine) return {};
  const auto ledger = queue_.store().use_ledger();
  Standing standing(settings_, machine(), ledger, queue_.running(), current_time());
  return scheduler_->plan(situation(standing));
}

// By UUID. A job with whole cards has no parts.
std::map<std::string, std::vector<CardSharer>> Dispatcher::card_holders() const {
  std::map<std::string, std::vector<CardSharer>> holders;
  for (const auto& [id, job] : queue_.running()) {
    for (const auto& uuid : job.allocation->gpu_uuids)
      holders[uuid].push_back({id, job.allocation->card_parts});
  }
  return holders;
}

bool Dispatcher::cards_are_worth_watching() const {
  return queue_.gpu_jobs_wait() && !machine().simulated() &&
         (!obstacles_.empty() || machine().gpus.empty() || awaits_shareable_card_);
}

void Dispatcher::look(Milliseconds patience) {
  hardware_.look(patience);
  find_obstacles();
}

void Dispatcher::find_obstacles() {
  last_look_ = os::SteadyClock::now();
  if (scheduled_machine_ != machine()) scheduler_.emplace(scheduled_machine_ = machine());
  obstacles_.clear();
  if (machine().simulated()) return;
  const auto holders = card_holders();
  for (const auto& gpu : machine().gpus) {
    const auto held = holders.find(gpu.uuid);
    if (held != holders.end() && held->second.front().card_parts == 0) continue;
    auto obstacle = obstacle_on(gpu, held != holders.end());
    if (!obstacle.empty()) obstacles_[gpu.index] = std::move(obstacle);
  }
}

std::string Dispatcher::obstacle_on(const Gpu& gpu, bool is_shared) const {
  if (!hardware_.doubt().empty()) return "cannot be checked: " + hardware_.doubt();
  const auto& status = hardware_.snapshot().status.at(gpu.index);
  return is_shared ? obstacle_in(without_jobs_processes(status))
                   : obstacle_to(gpu, status, settings_.lease_folder);
}

// Empty, with the reason among the obstacles, if the card cannot be had.
os::Fd Dispatcher::lease(const Gpu& gpu, bool is_shared) {
  try {
    auto lease = is_shared ? try_shared_lease(gpu, settings_.lease_folder, mark_)
                           : try_lease(gpu, settings_.lease_folder, Lessee::Queue);
    if (lease) return lease;
    obstacles_[gpu.index] = "has just been leased by another gpuq queue or launcher";
  } catch (const Error& error) {
    obstacles_[gpu.index] = fmt::format("cannot be leased: {}", error.what());
  }
  return {};
}

std::optional<Launch> Dispatcher::lease_cards(const Start& start) {
  Launch launch{start.job};
  if (machine().simulated()) return launch;
  launch.machine_has_real_cards = !machine().gpus.empty();
  for (const int card : start.allocation.gpus) {
    if (!launch.leases.emplace_back(lease(machine().gpus.at(card), start.allocation.card_parts > 0)))
      return std::nullopt;
  }
  return launch;
}

std::string Dispatcher::visible_devices(Start& start) const {
  const auto& given = start.allocation;
  if (!given.fenced_numbers.empty()) return fmt::format("{}", fmt::join(given.fenced_numbers, ","));
  const auto is_unwell = [](const GpuStatus& status) { return !status.problem.empty(); };
  if (!given.gpus.empty() && std::ranges::any_of(hardware_.snapshot().status, is_unwell)) {
    start.notices.emplace_back(
        "CUDA_VISIBLE_DEVICES holds UUIDs, since an unusable card may shift CUDA's numbers");
    return fmt::format("{}", fmt::join(given.gpu_uuids, ","));
  }
  std::vector<int> numbers(given.gpus.size());
  std::ranges::transform(given.gpus, numbers.begin(),
                         [&](int card) { return machine().gpus.at(card).cuda_index; });
  return fmt::format("{}", fmt::join(numbers, ","));
}

}  // namespace gpuq::daemon
