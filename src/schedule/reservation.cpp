#include "schedule/reservation.h"

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

namespace gpuq {
namespace {

Pool as_job_sees(const Reserver& job, Pool pool) {
  return job.reserve != nullptr ? job.reserve->withheld_from(std::move(pool)) : pool;
}

Outlook::Condition can_start(const Reserver& job, LinkClass link) {
  return [&job, link](const Pool& pool) {
    return job.placer.can_place(job.demand, link, pool) &&
           (job.reserve == nullptr || job.placer.can_place(job.demand, link, as_job_sees(job, pool)));
  };
}

std::optional<Time> sure_start(const Reserver& job, LinkClass link) {
  return job.outlook.surely(can_start(job, link), job.pool);
}

// For a fraction, a card that has room in time, and of those the fullest now, since it costs least to keep.
Cards awaited_share(const Reserver& job, const Pool& then, const Pool& at_last) {
  const int parts = job.demand.request.card_parts;
  return {std::ranges::min(job.pool.usable(job.demand.suitable), {}, [&](int card) {
    return std::tuple(then.free_parts(card) < parts, job.pool.free_parts(card) == parts_of_a_card,
                      at_last.free_parts(card) < parts, job.pool.free_parts(card));
  })};
}

// The set that time limits free first, or else the one that lacks the fewest cards. Of equals, always the
// first: a job that went to and fro between two groups might never get either.
Cards awaited_cards(const Reserver& job, LinkClass link, const Pool& then, const Cards& preferred) {
  const int count = job.demand.request.gpus;
  if (count == 0) return {};
  const auto sure = sure_start(job, link);
  const Pool at_last = sure ? job.outlook.at(*sure, job.pool) : then;
  if (job.demand.request.card_parts > 0) return awaited_share(job, then, at_last);
  const auto groups = job.placer.groups().within(job.pool.usable(job.demand.suitable), link, count);
  Cards cards = std::ranges::max(groups, {}, [&](const Cards& group) { return at_last.free(group).size(); });
  // Cards that come free in time cost nothing to keep.
  std::ranges::sort(cards, {}, [&](int card) {
    return std::tuple(!then.is_card_free(card), job.pool.is_card_free(card), !at_last.is_card_free(card),
                      !std::ranges::binary_search(preferred, card), card);
  });
  cards.resize(count);
  std::ranges::sort(cards);
  return cards;
}

struct Amounts {
  int cores = 0;  // In the unit of the job's need.
  Bytes memory = 0;
};

Amounts gain(const CoreNeed& need, const Pool& before, const Pool& after) {
  return {need.free_in(after) - need.free_in(before), after.free_memory() - before.free_memory()};
}

// If it still lacks cards then, another job must end first, and brings at least this much.
Amounts comes_with_a_card(const Reserver& job, const CoreNeed& need, const Pool& then) {
  const auto& [request, suitable] = job.demand;
  if (std::ssize(then.open_to(request, suitable)) >= request.gpus) return {};
  std::optional<Amounts> least;
  for (const auto& held : then.card_claims(then.usable(suitable))) {
    Pool after = then;
    after.release(held.claim.job);
    const auto brought = gain(need, then, after);
    least = {std::min(brought.cores, least.value_or(brought).cores),
             std::min(brought.memory, least.value_or(brought).memory)};
  }
  return least.value_or(Amounts{});
}

// A card that is held whole comes free by itself, and is kept then. A shared one never does while jobs join
// it. Unless time limits tell which will do first, none may be joined.
Cards cards_to_close(const Reserver& job, LinkClass link, Time from) {
  const auto& [request, suitable] = job.demand;
  auto shared = job.pool.usable(suitable);
  std::erase_if(shared, [&](int card) { return !job.pool.is_card_shared(card); });
  if (shared.empty() || sure_start(job, link) == from) return {};
  const bool lacks_cards =
      job.placer.groups().within(job.pool.open_to(request, suitable), link, request.gpus).empty();
  return lacks_cards ? shared : Cards{};
}

// Of a fraction, only what no job's end will bring it need be kept.
Placement cards_to_keep(const Reserver& job, const Cards& cards, const Pool& then) {
  const int asked = job.demand.request.card_parts;
  if (asked == 0) return {.cards = cards};
  const int lacking = asked - (then.free_parts(cards.front()) - job.pool.free_parts(cards.front()));
  return lacking > 0 ? Placement{.cards = cards, .card_parts = lacking} : Placement{};
}

Reservation reserve_class(const Reserver& job, LinkClass link, const Cards& preferred) {
  const Time from = job.outlook.possibly(can_start(job, link), job.pool);
  const Pool now = as_job_sees(job, job.pool);
  const Pool then = as_job_sees(job, job.outlook.at(from, job.pool));
  const Cards cards = awaited_cards(job, link, then, preferred);

  auto need = core_need(job.placer.machine(), job.demand.request);
  const auto freed = gain(need, now, then);
  const auto brought = comes_with_a_card(job, need, then);
  need.count = std::clamp(need.count - freed.cores - brought.cores, 0, need.free_in(now));
  const Bytes memory = job.placer.most_memory(job.demand) - freed.memory - brought.memory;
  auto kept = cards_to_keep(job, cards, then);
  kept.cores = job.placer.cores().choose(cards, need, now);
  kept.memory = std::clamp<Bytes>(memory, 0, now.free_memory());
  return {.awaited = cards, .kept = kept, .closed = cards_to_close(job, link, from), .from = from};
}

// Beside the linked set, enough other cards for its links_wait to begin on time.
Reservation with_fallback(const Reserver& job, const Reservation& linked) {
  auto both = reserve_class(job, LinkClass::Far, linked.awaited);
  both.kept.cards.clear();
  std::ranges::set_union(both.awaited, linked.awaited, std::back_inserter(both.kept.cards));
  both.awaited = linked.awaited;
  if (both.closed.empty()) both.closed = linked.closed;
  return both;
}

// Whether time limits free a linked set before the job would settle for less.
bool links_come_in_time(const Reserver& job, LinkClass link) {
  const auto linked = sure_start(job, link);
  return linked && *linked <= sure_start(job, LinkClass::Far).value() + job.situation.policy.links_wait;
}

}  // namespace

Reservation Reserver::reserve_for(JobId job, const LinkWish& wish) const {
  auto reservation = reserve_class(*this, wish.weakest, {});
  if (wish.will_settle && wish.deadline) {
    reservation.from = std::min(reservation.from, *wish.deadline);
  } else if (wish.will_settle && !links_come_in_time(*this, wish.weakest)) {
    reservation = with_fallback(*this, reservation);
  }
  reservation.job = job;
  return reservation;
}

}  // namespace gpuq
