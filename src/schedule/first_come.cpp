// First come, first served. The first job that lacks resources ends a pass, with two exceptions:
// - A job that no running job's end would help is passed over.
// - A job that turns down free cards keeps the set that it waits for, and later jobs may have the rest.

#include <algorithm>
#include <set>

#include "schedule/explanation.h"
#include "schedule/misfit.h"
#include "schedule/placer.h"
#include "schedule/scheduler.h"

namespace gpuq {
namespace {

// Every job that starts uses up a core, so this bounds a pass however long the queue is.
constexpr int max_passed_over = 200;

class Pass {
 public:
  // Only the jobs in `asked` have their reasons put into words.
  Pass(const Placer& placer, const Situation& situation, const std::set<JobId>& asked)
      : placer_(placer),
        situation_(situation),
        asked_(asked),
        open_(placer.machine(), situation),
        on_loan_(open_) {
    for (const auto& [id, job] : situation.waiting) {
      if (std::ssize(reasons_) - std::ssize(plan_.starts) == max_passed_over || !consider(job)) break;
    }
  }

  const Plan& plan() const { return plan_; }

  WaitReason reason(JobId job) const {
    if (reasons_.contains(job)) return reasons_.at(job);
    return stopped_at_ ? waits_its_turn(*stopped_at_, reasons_.at(*stopped_at_))
                       : is_beyond_depth(max_passed_over);
  }

 private:
  // False if the job ends the pass.
  bool consider(const JobRecord& job) {
    const auto& request = job.spec.request;
    const Demand demand{request, suitable_cards(placer_.machine(), request)};
    const Explainer explainer{placer_, situation_, demand, open_};
    if (const auto misfit = find_misfit(placer_, demand)) {
      note(job, [&] { return no_longer_fits(*misfit); });
      return true;
    }
    const auto bar = weakest_acceptable(demand);
    if (!bar) {
      note(job, [&] { return explainer.lacks_usable_cards(); });
      return true;
    }
    auto placement = placer_.place(demand, open_);
    if (!placement && request.gpus > 1 && request.links == Links::Any)
      placement = placer_.place(demand, on_loan_);
    if (!placement) {
      stopped_at_ = job.id;
      reasons_[job.id] = asked_.empty() ? WaitReason{} : explainer.lacks_resources();
      return false;
    }
    const bool is_patient = request.links == Links::P2p || situation_.now < deadline(job);
    if (is_patient && weakest_link(placer_.machine(), placement->cards) > *bar) {
      await_links(job, explainer, placement->cards, placer_.place_later(demand, *bar, open_));
    } else {
      start(job, explainer, *placement);
    }
    return true;
  }

  // The class that is worth waiting for; nothing if the usable cards cannot serve the job at all. Nobody can
  // say when an unavailable card will be back, so no job idles others in the hope of it.
  std::optional<LinkClass> weakest_acceptable(const Demand& demand) const {
    const auto& request = demand.request;
    if (request.gpus == 0) return LinkClass::Far;
    const auto best = placer_.groups().best_class(open_.usable(demand.suitable), request.gpus);
    if (!best || request.links == Links::Best) return best;
    if (request.links == Links::Any) return LinkClass::Far;
    return *best <= LinkClass::P2p ? std::optional(LinkClass::P2p) : std::nullopt;
  }

  Time deadline(const JobRecord& job) const {
    return job.links_wait_began.value_or(situation_.now) + situation_.links_wait;
  }

  void start(const JobRecord& job, const Explainer& explainer, const Placement& placement) {
    plan_.starts.push_back({job.id, placer_.allocation(placement), explainer.notices(placement)});
    note(job, is_starting);
    open_.claim(placement, {job.id});
    on_loan_.claim(placement, {job.id});
  }

  void await_links(const JobRecord& job, const Explainer& explainer, const Cards& offered,
                   const Placement& awaited) {
    const auto settles_at =
        job.spec.request.links == Links::Best ? std::optional(deadline(job)) : std::nullopt;
    note(job, [&] { return explainer.awaits_links(offered, awaited.cards, settles_at); });
    if (!job.links_wait_began) plan_.began_links_wait.push_back(job.id);
    if (settles_at) plan_.reconsider_at = std::min(*settles_at, plan_.reconsider_at.value_or(Time::max()));
    const Claim claim{.job = job.id, .waiting = true};
    open_.claim(awaited, claim);
    // Lending ends with links_wait, or a stream of borrowers could starve a job that insists on P2P.
    if (situation_.now >= deadline(job)) on_loan_.claim(awaited, claim);
  }

  template <typename Explain>
  void note(const JobRecord& job, Explain explain) {
    reasons_[job.id] = asked_.contains(job.id) ? explain() : WaitReason{};
  }

  const Placer& placer_;
  const Situation& situation_;
  const std::set<JobId>& asked_;
  Pool open_;     // What any job may take.
  Pool on_loan_;  // That, and what earlier jobs have turned down: for multi-GPU jobs that take any links.
  Plan plan_;
  std::map<JobId, WaitReason> reasons_;  // Has an entry for each job considered.
  std::optional<JobId> stopped_at_;
};

class FirstCome : public Scheduler {
 public:
  explicit FirstCome(Machine machine) : placer_(std::move(machine)) {}

  std::optional<Misfit> misfit(const Request& request) const override {
    return find_misfit(placer_, {request, suitable_cards(placer_.machine(), request)});
  }

  Plan plan(const Situation& situation) const override {
    return situation.waiting.empty() ? Plan{} : Pass(placer_, situation, {}).plan();
  }

  std::map<JobId, WaitReason> explain(const Situation& situation,
                                      const std::vector<JobId>& jobs) const override {
    const std::set<JobId> asked(jobs.begin(), jobs.end());
    const Pass pass(placer_, situation, asked);
    std::map<JobId, WaitReason> reasons;
    for (const auto job : jobs) reasons[job] = pass.reason(job);
    return reasons;
  }

 private:
  Placer placer_;
};

}  // namespace

std::unique_ptr<Scheduler> first_come_first_served(Machine machine) {
  return std::make_unique<FirstCome>(std::move(machine));
}

}  // namespace gpuq
