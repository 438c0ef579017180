// Random machines, requests and events, checked against plain restatements of the rules.

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <bit>
#include <cstdlib>
#include <map>
#include <numeric>
#include <set>

#include "schedule/model.h"

namespace gpuq::test {
namespace {

// The seed is fixed, so that a failure is the change's and not the day's. RC_PARAMS can choose another.
void holds(const std::function<void()>& property) {
  setenv("RC_PARAMS", "seed=1 max_success=300", 0);
  EXPECT_TRUE(rc::check(property));
}

int between(int least, int most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

bool one_in(int count) {
  return between(1, count) == count;
}

// Cards are of two kinds and wired anyhow. Cores have one thread or two.
Machine random_machine() {
  const std::array links{far_link, socket_link, p2p_link, switch_link, Link{.nvlinks = 2, .p2p = true}};
  const int best_link = between(0, 4);
  const int cores = between(1, 12);
  auto machine = two_sockets(cores, between(0, 8), [&](int, int) { return links.at(between(0, best_link)); });
  machine.memory = between(8, 64) * gibibyte;
  for (auto& core : machine.cores) {
    if (one_in(4)) core.cpus.pop_back();
  }
  for (auto& gpu : machine.gpus) {
    if (one_in(6)) gpu.near_cpus.clear();
    if (!one_in(4)) continue;
    gpu.model = "Tesla T4";
    gpu.memory = 16 * gibibyte;
  }
  return machine;
}

Request random_request() {
  Request request{.gpus = one_in(3) ? between(0, 5) : between(1, 2),
                  .links = static_cast<Links>(between(0, 2))};
  if (request.gpus == 1 && !one_in(3)) request.card_parts = parts_of_a_card / 12 * between(2, 9);
  if (one_in(6)) request.gpu_type = one_in(2) ? "Tesla T4" : "Tesla K20m";
  if (one_in(8)) request.gpu_memory = (request.card_parts > 0 ? 4 : 16) * gibibyte;
  if (one_in(3)) request.cpus = between(1, 10);
  if (one_in(4)) request.memory = between(1, 32) * gibibyte;
  return request;
}

Seconds random_limit() {
  return std::chrono::minutes(between(1, 300));
}

bool suits(const Gpu& gpu, const Request& request) {
  const int parts = request.card_parts > 0 ? request.card_parts : parts_of_a_card;
  return (request.gpu_type.empty() || gpu.model == request.gpu_type) &&
         gpu.memory.value() * parts >= request.gpu_memory.value_or(0) * parts_of_a_card;
}

LinkClass class_of_set(const Machine& machine, const std::vector<int>& cards) {
  auto weakest = LinkClass::NvLink;
  for (const int one : cards) {
    for (const int other : cards) {
      if (one != other) weakest = std::max(weakest, class_of(machine.links[one][other]));
    }
  }
  return weakest;
}

// Tries every subset of the suitable cards that are not `excluded`.
std::optional<LinkClass> best_of_all_sets(const Machine& machine, const Request& request,
                                          const std::set<int>& excluded) {
  std::optional<LinkClass> best;
  for (unsigned set = 0; set < 1U << machine.gpus.size(); ++set) {
    if (std::popcount(set) != request.gpus) continue;
    std::vector<int> cards;
    for (const auto& gpu : machine.gpus) {
      const bool is_in_set = (set >> gpu.index) % 2 == 1;
      if (is_in_set && suits(gpu, request) && !excluded.contains(gpu.index)) cards.push_back(gpu.index);
    }
    if (std::ssize(cards) < request.gpus) continue;
    best = std::min(best.value_or(LinkClass::Far), class_of_set(machine, cards));
  }
  return best;
}

void check_nothing_is_held_twice(const ModelQueue& queue) {
  std::map<int, int> taken;  // A whole card is all of its parts, so any company is too much.
  std::set<int> cpus;
  Bytes memory = 0;
  for (const auto& [id, job] : queue.running) {
    const int parts = job.spec.request.card_parts > 0 ? job.spec.request.card_parts : parts_of_a_card;
    for (const int card : job.allocation->gpus) {
      taken[card] += parts;
      RC_ASSERT(taken[card] <= parts_of_a_card);
    }
    for (const int cpu : job.allocation->cpus) RC_ASSERT(cpus.insert(cpu).second);
    memory += job.allocation->memory;
  }
  RC_ASSERT(memory <= queue.machine.memory);
}

void check_cores(const Machine& machine, const Request& request, const Allocation& given) {
  std::size_t in_whole_cores = 0;
  for (const auto& core : machine.cores) {
    if (std::ranges::includes(given.cpus, core.cpus)) in_whole_cores += core.cpus.size();
  }
  RC_ASSERT(in_whole_cores == given.cpus.size());
  RC_ASSERT(std::ssize(given.cpus) >= request.cpus.value_or(1));
  RC_ASSERT(std::ranges::includes(given.allowed_cpus, given.cpus));
  if (request.cpus) RC_ASSERT(given.allowed_cpus == given.cpus);
  if (request.cpus) RC_ASSERT(std::ssize(given.cpus) <= *request.cpus + 1);
}

void check_links(const ModelQueue& queue, const JobRecord& job) {
  const auto& request = job.spec.request;
  const auto link = class_of_set(queue.machine, job.allocation->gpus);
  if (request.links == Links::P2p) RC_ASSERT(link <= LinkClass::P2p);
  if (link > best_of_all_sets(queue.machine, request, {})) {
    RC_ASSERT(std::ranges::any_of(job.notices,
                                  [](const auto& text) { return text.find("better-linked") != text.npos; }));
  }
  std::set<int> unavailable;
  for (const auto& [card, why] : queue.unavailable) unavailable.insert(card);
  if (request.links == Links::Best && link > best_of_all_sets(queue.machine, request, unavailable)) {
    RC_ASSERT(queue.now >= job.links_wait_began.value() + queue.policy.links_wait);
  }
}

void check_start(const ModelQueue& queue, const JobRecord& job) {
  const auto& request = job.spec.request;
  const auto& given = job.allocation.value();
  RC_ASSERT(std::ssize(given.gpus) == request.gpus);
  for (const int card : given.gpus) {
    RC_ASSERT(suits(queue.machine.gpus.at(card), request));
    RC_ASSERT(!queue.unavailable.contains(card));
    if (request.card_parts > 0) RC_ASSERT(!queue.unshareable.contains(card));
  }
  RC_ASSERT(given.card_parts == request.card_parts);
  if (request.memory) RC_ASSERT(given.memory == *request.memory);
  check_cores(queue.machine, request, given);
  check_links(queue, job);
}

void check_reasons(const ModelQueue& queue, const Reasons& reasons) {
  for (const auto& [id, job] : queue.waiting) {
    const auto& reason = reasons.of(job);
    RC_ASSERT(!reason.summary.empty() && !reason.explanation.empty());
    if (reason.kind != WaitReason::Kind::Unavailable) RC_ASSERT(!reason.blockers.empty());
    RC_ASSERT(reason.expected_start.value_or(queue.now) >= queue.now);
  }
}

struct RandomHistory {
  void step() {
    const auto reasons = one_in(8) ? std::optional(queue.scheduler.explain(queue.situation())) : std::nullopt;
    const auto plan = queue.step();
    for (const auto& start : plan.starts) {
      started.push_back(format_as(start.job));
      check_start(queue, queue.running.at(start.job));
    }
    check_nothing_is_held_twice(queue);
    if (reasons) check_reasons(queue, *reasons);
    RC_ASSERT(plan.reconsider_at.value_or(Time::max()) > queue.now);
  }

  void submit() {
    const auto request = random_request();
    if (!queue.scheduler.misfit(request))
      queue.enqueue(request, one_in(3) ? std::optional<Seconds>() : random_limit());
  }

  void end_a_job() {
    if (queue.running.empty()) return;
    queue.running.erase(
        std::next(queue.running.begin(), between(1, static_cast<int>(queue.running.size())) - 1));
  }

  void lose_or_regain_a_card() {
    if (queue.machine.gpus.empty()) return;
    const int card = between(1, static_cast<int>(queue.machine.gpus.size())) - 1;
    if (queue.unavailable.erase(card) == 0 && one_in(2)) queue.unavailable[card] = "is lost";
    if (queue.unshareable.erase(card) == 0 && one_in(2))
      queue.unshareable[card] = "is in exclusive-process mode";
  }

  void favour_the_newest_job() {
    if (!queue.order.empty()) queue.move_to_front(queue.order.back());
  }

  void add_event() {
    switch (between(0, 8)) {
      case 8: favour_the_newest_job(); break;
      case 0: queue.now += std::chrono::minutes(between(1, 70)); break;
      case 1: lose_or_regain_a_card(); break;
      case 2:
      case 3:
      case 4: end_a_job(); break;
      default: submit();
    }
  }

  ModelQueue queue{random_machine()};
  std::vector<std::int64_t> started;
};

TEST(AnyHistory, RunsEveryJobOnceAndHoldsNothingTwice) {
  holds([] {
    RandomHistory history;
    for (int events = between(1, 80); events > 0; --events) {
      history.add_event();
      if (!one_in(3)) history.step();
    }
    history.queue.unavailable.clear();
    history.queue.unshareable.clear();
    for (history.step(); !history.queue.running.empty(); history.step()) history.end_a_job();
    std::vector<std::int64_t> submitted(history.queue.last_id);
    std::iota(submitted.begin(), submitted.end(), 1);
    std::ranges::sort(history.started);
    RC_ASSERT(history.started == submitted);
  });
}

// A busy machine, whose waiting jobs make way for one more job.
struct Contest {
  explicit Contest(bool all_have_limits) : has_limits(all_have_limits) {
    queue.policy.kill_wait = Seconds(between(0, 60));
    for (int jobs = between(1, 8); jobs > 0; --jobs) {
      add(random_request());
      queue.step();
    }
    queue.waiting.clear();
    queue.order.clear();
    queue.step();
    auto request = random_request();
    if (one_in(4)) request.cpus = between(1, 24);
    RC_PRE(!queue.scheduler.misfit(request));
    first = queue.enqueue(request);
  }

  void add(const Request& request) {
    if (!queue.scheduler.misfit(request))
      queue.enqueue(request, has_limits ? random_limit() : std::optional<Seconds>());
  }

  // A few later jobs, and a pass. None borrows cards, which the first job would allow during its links_wait.
  Plan crowd_in() {
    for (int jobs = between(1, 3); jobs > 0 && queue.waiting.size() < 8; --jobs) {
      auto request = random_request();
      if (request.links == Links::Any) request.links = Links::Best;
      add(request);
    }
    return queue.step();
  }

  Request& request() { return queue.waiting.at(first).spec.request; }

  bool has_limits;
  ModelQueue queue{random_machine()};
  JobId first{};
};

// Cards that a job turns down may go to others, and so may the core reserve. Neither is promised to it.
void give_up_nothing(Contest& contest) {
  auto& request = contest.request();
  if (request.links == Links::Best) contest.queue.policy.links_wait = Seconds(0);
  if (request.gpus == 0) contest.queue.policy.reserve = {.cores = 0, .memory = 0};
}

TEST(AnyLaterJobs, LeaveTheFirstItsExpectedStart) {
  holds([] {
    Contest contest(true);
    auto& queue = contest.queue;
    give_up_nothing(contest);
    const auto expected = queue.why(contest.first).expected_start.value();
    const auto end_of = [&](const Jobs::value_type& entry) {
      return *entry.second.started + *entry.second.spec.time_limit + queue.policy.kill_wait;
    };
    for (contest.crowd_in(); !queue.runs(contest.first); contest.crowd_in()) {
      const auto next = end_of(*std::ranges::min_element(queue.running, {}, end_of));
      queue.now = one_in(2) ? next : queue.now + (next - queue.now) / 2;
      if (queue.now < next && one_in(3)) queue.running.erase(queue.running.begin());
      std::erase_if(queue.running, [&](const auto& entry) { return end_of(entry) <= queue.now; });
      RC_ASSERT(queue.now <= expected);
    }
  });
}

TEST(AnyLaterJobs, WithoutLimitsDoNotDelayTheFirstAtAll) {
  holds([] {
    Contest contest(false);
    give_up_nothing(contest);
    if (contest.request().links == Links::P2p) contest.request().links = Links::Any;
    if (!contest.request().memory) contest.request().memory = gibibyte;
    auto alone = contest.queue;
    for (alone.step(), contest.crowd_in(); !alone.runs(contest.first); contest.crowd_in()) {
      const auto job =
          std::next(alone.running.begin(), between(1, static_cast<int>(alone.running.size())) - 1)->first;
      alone.end(job);
      contest.queue.running.erase(job);
    }
    RC_ASSERT(contest.queue.runs(contest.first));
  });
}

TEST(AnyEndlessStream, LetsTheFirstJobStart) {
  holds([] {
    Contest contest(one_in(2));
    auto& queue = contest.queue;
    // The oldest job ends each time. A machine holds at most twelve, so these are several generations.
    int ends = 0;
    for (contest.crowd_in(); !queue.runs(contest.first); contest.crowd_in()) {
      RC_ASSERT(++ends <= 40);
      RC_ASSERT(!queue.running.empty());
      const auto start_of = [](const Jobs::value_type& entry) { return entry.second.started; };
      queue.running.erase(std::ranges::min_element(queue.running, {}, start_of));
      queue.now += std::chrono::minutes(between(1, 30));
    }
  });
}

TEST(AnyRequest, IsRefusedJustWhenTheEmptyMachineCannotServeIt) {
  holds([] {
    ModelQueue queue(random_machine());
    const auto request = random_request();
    int cpus = 0;
    for (const auto& core : queue.machine.cores) cpus += static_cast<int>(core.cpus.size());
    const auto best = best_of_all_sets(queue.machine, request, {});
    const bool fits = best && (request.links != Links::P2p || best <= LinkClass::P2p) &&
                      request.cpus.value_or(0) <= cpus && request.memory.value_or(0) <= queue.machine.memory;
    RC_ASSERT(queue.scheduler.misfit(request).has_value() != fits);
    RC_ASSERT(queue.runs(queue.submit(request)) == fits);
  });
}

TEST(AnyFreeCards, GiveTheBestClassThatTheyHave) {
  holds([] {
    ModelQueue queue(random_machine());
    std::vector<int> free;
    std::set<int> busy;
    for (const auto& gpu : queue.machine.gpus) {
      if (one_in(4)) {
        busy.insert(gpu.index);
      } else {
        free.push_back(gpu.index);
      }
    }
    queue.leave_free(free);
    const Request request{.gpus = between(2, 4), .links = Links::Any};
    const auto job = queue.submit(request);
    const auto best = best_of_all_sets(queue.machine, request, busy);
    RC_ASSERT(queue.runs(job) == best.has_value());
    if (best) RC_ASSERT(class_of_set(queue.machine, queue.given(job).gpus) == *best);
  });
}

}  // namespace
}  // namespace gpuq::test
