#include "replay/contenders.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <random>
#include <utility>

#include "schedule/placer.h"

namespace gpuq::replay {
namespace {

constexpr ReserveRules no_reserve{.cores = 0, .memory = 0};

Planner real(const Machine& machine, unsigned /*seed*/) {
  return [scheduler = Scheduler(machine)](const Situation& situation) { return scheduler.plan(situation); };
}

Planner without_reserve(const Machine& machine, unsigned /*seed*/) {
  return [scheduler = Scheduler(machine)](Situation situation) {
    situation.policy.reserve = no_reserve;
    return scheduler.plan(situation);
  };
}

Planner link_blind(const Machine& machine, unsigned seed) {
  auto unwired = machine;
  for (auto& links : unwired.links) std::ranges::fill(links, Link{});
  return real(unwired, seed);
}

// Ends a walk at the first job that does not start.
class NoOvertaking : public Turns {
 public:
  explicit NoOvertaking(std::unique_ptr<Turns> turns) : turns_(std::move(turns)) {}

  std::optional<JobId> next() override {
    return std::exchange(is_open_, false) ? turns_->next() : std::nullopt;
  }
  bool call_up(JobId /*job*/) override { return false; }
  void started() override { is_open_ = true; }
  void leave_lane() override {}
  void drop_gpu_jobs() override {}
  void drop_cpu_jobs() override {}

 private:
  std::unique_ptr<Turns> turns_;
  bool is_open_ = true;
};

Planner without_backfill(const Machine& machine, unsigned seed) {
  return [plan = without_reserve(machine, seed)](Situation situation) {
    situation.line = [line = situation.line] { return std::make_unique<NoOvertaking>(line()); };
    return plan(situation);
  };
}

// First come, first served. Each job gets the first of the free cards, once `arrange` has been at them.
Planner first_come(const Machine& machine, std::function<void(Cards&)> arrange) {
  return
      [placer = std::make_shared<Placer>(machine), arrange = std::move(arrange)](const Situation& situation) {
        Plan plan;
        Pool pool(placer->machine(), situation.running, situation.unavailable);
        const auto turns = situation.line();
        while (const auto job = turns->next()) {
          const auto& request = situation.waiting(*job).spec.request;
          auto cards = pool.free(suitable_cards(placer->machine(), request));
          if (std::ssize(cards) < request.gpus) break;
          arrange(cards);
          cards.resize(request.gpus);
          std::ranges::sort(cards);
          const auto placement = placer->place({request, cards}, pool);
          if (!placement) break;
          pool.claim(*placement, {*job});
          plan.starts.push_back({*job, placer->allocation(*placement)});
        }
        return plan;
      };
}

Planner lowest_index(const Machine& machine, unsigned /*seed*/) {
  return first_come(machine, [](Cards& /*ascending*/) {});
}

Planner at_random(const Machine& machine, unsigned seed) {
  return first_come(
      machine, [random = std::mt19937(seed)](Cards& cards) mutable { std::ranges::shuffle(cards, random); });
}

}  // namespace

const std::vector<Contender>& contenders() {
  static const std::vector<Contender> all{
      {"gpuq", "the real scheduler", real},
      {"no-reserve", "the same with no core reserve", without_reserve},
      {"link-blind", "the same, told nothing of the links", link_blind},
      {"no-backfill", "strictly in order, with gpuq's choice of cards and its wait for links",
       without_backfill},
      {"lowest-index", "strictly in order, on the free cards with the lowest numbers", lowest_index},
      {"random", "strictly in order, on any free cards", at_random},
  };
  return all;
}

}  // namespace gpuq::replay
