#include "schedule/pass.h"

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "schedule/depth.h"
#include "schedule/explanation.h"
#include "schedule/misfit.h"
#include "schedule/promise.h"
#include "schedule/reservation.h"

namespace gpuq {
namespace {

// A job at its turn.
struct Applicant {
  const JobRecord& job;
  Demand demand;
  std::optional<Time> end;  // If it started now.
  LinkWish wish{};
  bool heeds_reserve = false;

  bool wants_gpus() const { return demand.request.gpus > 0; }
};

class Pass {
 public:
  Pass(const Placer& placer, const Situation& situation, Reasons* reasons)
      : placer_(placer),
        situation_(situation),
        reasons_(reasons),
        turns_(situation.line()),
        reserve_(placer, situation.policy.reserve),
        pool_(placer.machine(), situation.running, situation.unavailable),
        outlook_(situation),
        keeper_(situation) {}

  Plan run() {
    if (const auto job = keeper_.due(); job && turns_->call_up(*job)) take_turn(situation_.waiting(*job));
    while (const auto job = turns_->next()) take_turn(situation_.waiting(*job));
    plan_.promise = keeper_.promise();
    if (reasons_ != nullptr) {
      reasons_->other_gpu_jobs = is_behind(first_with_gpus_);
      reasons_->other_cpu_jobs = is_behind(first_without_gpus_);
    }
    return std::move(plan_);
  }

 private:
  struct First {
    Reservation reservation;
    bool is_on_loan = false;  // To jobs that take the links which it turned down.
  };

  void take_turn(const JobRecord& job) {
    const auto& request = job.spec.request;
    keeper_.examine(job.id);
    if (!consider({job, {request, suitable_cards(placer_.machine(), request)}, latest_end(job, situation_)}))
      depth_.pass_over(job, *turns_);
    // On a full machine this ends the pass after a job or two.
    if (first_with_gpus_ && (pool_.cards_with_room() == 0 || pool_.free_cores() == 0))
      turns_->drop_gpu_jobs();
    if (first_without_gpus_ && request.gpus == 0 && reserve_.withheld_from(pool_).free_cores() == 0)
      turns_->drop_cpu_jobs();
  }

  // Whether it starts.
  bool consider(Applicant applicant) {
    const auto& [job, demand, end, wish, heeds_reserve] = applicant;
    if (!is_servable(applicant)) {
      keeper_.release(job.id);
      return false;
    }
    const bool is_first = !first_like(applicant);
    applicant.heeds_reserve = !applicant.wants_gpus() && !(is_first && reserve_.yields_to(demand, pool_));

    const auto offered = offer_to(applicant);
    if (offered && weakest_link(placer_.machine(), offered->cards) <= wish.weakest) {
      if (const auto earlier = would_put_at_limit(applicant)) {
        note(job, [&] { return shares_limit_with(*earlier, name_of_job_); });
        return false;
      }
      if (is_first) keeper_.overtake();
      start(applicant, *offered);
      return true;
    }
    if (is_first) {
      if (offered) begin_links_wait(applicant);
      reserve_for(applicant, offered);
    } else {
      note(job, [&] { return why_not_backfilled(applicant); });
    }
    return false;
  }

  // False if no job's end would help it. It is then passed over.
  bool is_servable(Applicant& applicant) {
    if (const auto misfit = find_misfit(placer_, applicant.demand)) {
      note(applicant.job, [&] { return no_longer_fits(*misfit); });
      return false;
    }
    if (const auto misfit = no_card_to_share(applicant.demand, situation_.unshareable)) {
      note(applicant.job, [&] { return cannot_share(*misfit); });
      plan_.awaits_shareable_card = true;
      return false;
    }
    if (applicant.demand.request.card_parts > 0)
      std::erase_if(applicant.demand.suitable,
                    [&](int card) { return situation_.unshareable.contains(card); });
    const auto wish = link_wish(placer_, situation_, applicant.job, pool_.usable(applicant.demand.suitable));
    if (!wish) note(applicant.job, [&] { return explainer(applicant, pool_).lacks_usable_cards(); });
    applicant.wish = wish.value_or(LinkWish{});
    return wish.has_value();
  }

  // The best that it could have now, however weak the links.
  std::optional<Placement> offer_to(const Applicant& applicant) const {
    const auto& request = applicant.demand.request;
    if (std::ssize(pool_.open_to(request, applicant.demand.suitable)) < request.gpus) return std::nullopt;
    const Pool free = applicant.heeds_reserve ? reserve_.withheld_from(pool_) : pool_;
    auto placement = placer_.place(applicant.demand, unreserved(free, applicant.end));
    const bool may_borrow = request.gpus > 1 && request.links == Links::Any;
    if (placement || !may_borrow || !first_with_gpus_ || !first_with_gpus_->is_on_loan) return placement;
    return placer_.place(applicant.demand, less(first_without_gpus_, free, applicant.end));
  }

  // A reservation is no use to a job that a limit then stops. Cards do not idle for a job without any,
  // though.
  std::optional<JobId> would_put_at_limit(const Applicant& applicant) const {
    for (const auto* first : {&first_with_gpus_, &first_like(applicant)}) {
      if (!*first) continue;
      const auto& reservation = (*first)->reservation;
      if (reservation.binds(applicant.end) && !turns_->leaves_room_for(reservation.job))
        return reservation.job;
    }
    return std::nullopt;
  }

  static Pool less(const std::optional<First>& first, Pool pool, std::optional<Time> end) {
    if (!first || !first->reservation.binds(end)) return pool;
    const Claim claim{.job = first->reservation.job, .waiting = true};
    pool.claim(first->reservation.kept, claim);
    pool.claim({.cards = first->reservation.closed}, claim);
    return pool;
  }

  Pool unreserved(Pool pool, std::optional<Time> end) const {
    return less(first_with_gpus_, less(first_without_gpus_, std::move(pool), end), end);
  }

  void start(const Applicant& applicant, const Placement& placement) {
    const auto id = applicant.job.id;
    plan_.starts.push_back(
        {id, placer_.allocation(placement), explainer(applicant, pool_).notices(placement)});
    note(applicant.job, is_starting);
    pool_.claim(placement, {id});
    outlook_.add(id, applicant.end);
    keeper_.release(id);
    turns_->started();
  }

  void begin_links_wait(Applicant& applicant) {
    if (applicant.wish.deadline) return;
    applicant.wish.deadline = situation_.now + situation_.policy.links_wait;
    plan_.began_links_wait.push_back(applicant.job.id);
  }

  void reserve_for(const Applicant& applicant, const std::optional<Placement>& offered) {
    const Pool pool = unreserved(pool_, applicant.end);
    const Reserver reserver{placer_,          situation_, outlook_,
                            applicant.demand, pool,       applicant.heeds_reserve ? &reserve_ : nullptr};
    const auto reservation = reserver.reserve_for(applicant.job.id, applicant.wish);
    if (applicant.wish.will_settle) plan_.reconsider_at = applicant.wish.deadline;
    const auto& kept = reservation.kept;
    const auto has_room = [&](int card) { return pool.free_parts(card) > 0; };
    const bool idles_something =
        applicant.wants_gpus()
            ? std::ranges::any_of(kept.cards, has_room) || std::ranges::any_of(reservation.closed, has_room)
            : !first_with_gpus_ && (!kept.cores.empty() || kept.memory > 0);
    if (idles_something) keeper_.offer(applicant.job.id);
    note(applicant.job, [&] {
      const auto words = explainer(applicant, pool);
      if (offered) return words.awaits_links(offered->cards, reservation.awaited, applicant.wish);
      return applicant.heeds_reserve && placer_.place(applicant.demand, pool)
                 ? words.leaves_reserve(reserve_.withheld_from(pool_))
                 : words.lacks_resources();
    });
    // Lending ends with links_wait, or a stream of borrowers could starve a job that insists on P2P.
    const bool is_on_loan = offered && situation_.now < applicant.wish.deadline;
    (applicant.wants_gpus() ? first_with_gpus_ : first_without_gpus_) = {reservation, is_on_loan};
  }

  WaitReason why_not_backfilled(const Applicant& applicant) const {
    auto reason = is_behind(first_like(applicant));
    const Pool free = applicant.heeds_reserve ? reserve_.withheld_from(pool_) : pool_;
    if (!placer_.can_place(applicant.demand, applicant.wish.weakest, free)) return reason;
    // The longest limit with which it would be gone in time.
    const Time from = first_like(applicant)->reservation.from;
    const auto room = from - situation_.now - situation_.policy.kill_wait - applicant.job.spec.time_grace;
    const bool would_help =
        placer_.can_place(applicant.demand, applicant.wish.weakest, unreserved(free, from));
    return might_delay(std::move(reason), would_help ? std::chrono::floor<Seconds>(room) : Seconds(0));
  }

  WaitReason is_behind(const std::optional<First>& first) const {
    if (!first) return is_beyond_depth(depth_of_lane);
    const auto job = first->reservation.job;
    return waits_its_turn(job, name_of_job_, reasons_->examined.at(job), keeper_.due() == job);
  }

  const std::optional<First>& first_like(const Applicant& applicant) const {
    return applicant.wants_gpus() ? first_with_gpus_ : first_without_gpus_;
  }

  Explainer explainer(const Applicant& applicant, const Pool& pool) const {
    return {placer_, situation_, applicant.demand, pool, name_of_job_};
  }

  template <typename Explain>
  void note(const JobRecord& job, Explain explain) {
    if (reasons_ == nullptr) return;
    examined_names_[job.id] = name_in_reasons(job);
    reasons_->examined[job.id] = explain();
  }

  const Placer& placer_;
  const Situation& situation_;
  Reasons* reasons_;
  std::unique_ptr<Turns> turns_;
  CoreReserve reserve_;
  Pool pool_;  // What running and starting jobs hold.
  Outlook outlook_;
  PromiseKeeper keeper_;
  Depth depth_;
  std::optional<First> first_with_gpus_;
  std::optional<First> first_without_gpus_;
  Plan plan_;
  // Kept, since asking the situation for another waiting job would spoil the record of the one at its turn.
  std::map<JobId, std::string> examined_names_;
  NameOfJob name_of_job_ = [this](JobId id) {
    const auto running = situation_.running.find(id);
    return running != situation_.running.end() ? name_in_reasons(running->second) : examined_names_.at(id);
  };
};

}  // namespace

Plan make_pass(const Placer& placer, const Situation& situation, Reasons* reasons) {
  return Pass(placer, situation, reasons).run();
}

}  // namespace gpuq
