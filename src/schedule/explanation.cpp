#include "schedule/explanation.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "syntax/amounts.h"
#include "syntax/card_share.h"
#include "syntax/text.h"

namespace gpuq {
namespace {

using WaitKind = WaitReason::Kind;

// "a", "a and b", "a, b and c"
template <typename Range>
std::string in_prose(const Range& items) {
  if (items.size() < 2) return fmt::to_string(fmt::join(items, ""));
  const auto last = std::prev(items.end());
  return fmt::format("{} and {}", fmt::join(items.begin(), last, ", "), *last);
}

std::string name_cards(const Cards& cards) {
  return (cards.size() == 1 ? "GPU " : "GPUs ") + (cards.size() > 4 ? format_ranges(cards) : in_prose(cards));
}

std::string name_jobs(const std::set<JobId>& jobs, const NameOfJob& name_of_job) {
  constexpr std::size_t most_named = 6;
  if (jobs.size() > most_named) return fmt::format("{} jobs", jobs.size());
  Words names(jobs.size());
  std::ranges::transform(jobs, names.begin(), name_of_job);
  return (jobs.size() == 1 ? "job " : "jobs ") + in_prose(names);
}

// Follows the names of some cards.
std::string_view how_linked(LinkClass link) {
  switch (link) {
    case LinkClass::NvLink: return "are linked by NVLink";
    case LinkClass::P2p: return "are linked by P2P";
    case LinkClass::SameSocket: return "share a socket but lack P2P";
    case LinkClass::Far: break;
  }
  return "are far apart and lack P2P";
}

void add_sentence(WaitReason& reason, const std::string& sentence) {
  reason.explanation += (reason.explanation.empty() ? "" : " ") + sentence;
}

void add_blocker(WaitReason& reason, JobId job) {
  const auto place = std::ranges::lower_bound(reason.blockers, job);
  if (place == reason.blockers.end() || *place != job) reason.blockers.insert(place, job);
}

// "Job 3 holds GPUs 0 and 1. GPU 2 is kept for job 5, ..."
void add_card_holders(WaitReason& reason, const Pool& pool, const Cards& cards,
                      const NameOfJob& name_of_job) {
  std::map<std::pair<bool, JobId>, Cards> holdings;
  std::map<int, std::set<JobId>> sharers;
  for (const auto& [card, claim, card_parts] : pool.card_claims(cards)) {
    if (card_parts > 0) {
      sharers[card].insert(claim.job);
    } else {
      holdings[{claim.waiting, claim.job}].push_back(card);
    }
  }
  for (const auto& [holder, held] : holdings) {
    const auto [waiting, job] = holder;
    add_blocker(reason, job);
    add_sentence(reason,
                 fmt::format("Job {} {} {}.", name_of_job(job),
                             waiting ? "is ahead of it and has first call on" : "holds", name_cards(held)));
  }
  for (const auto& [card, jobs] : sharers) {
    for (const auto job : jobs) add_blocker(reason, job);
    const int room = pool.free_parts(card);
    add_sentence(
        reason,
        fmt::format("GPU {} is shared by {}{}.", card, name_jobs(jobs, name_of_job),
                    room < least_card_parts ? "" : fmt::format(", with {} left", format_fraction(room))));
  }
}

template <typename Claims>
void add_reservers(WaitReason& reason, const Claims& claims, const NameOfJob& name_of_job) {
  std::set<JobId> jobs;
  for (const std::optional<Claim> claim : claims) {
    if (claim) jobs.insert(claim->job);
  }
  for (const auto job : jobs) add_blocker(reason, job);
  add_sentence(reason, fmt::format("The rest is reserved for {}.", name_jobs(jobs, name_of_job)));
}

// "GPU 2 is lost", for each card that the job could have used.
Words unavailable_cards(const Explainer& job) {
  Words phrases;
  for (const auto& [card, why] : job.situation.unavailable) {
    if (std::ranges::binary_search(job.demand.suitable, card))
      phrases.push_back(fmt::format("GPU {} {}", card, why));
  }
  if (job.demand.request.card_parts == 0) return phrases;
  for (const int card : suitable_cards(job.placer.machine(), job.demand.request)) {
    if (const auto why = job.situation.unshareable.find(card); why != job.situation.unshareable.end())
      phrases.push_back(fmt::format("GPU {} {} and cannot be shared", card, why->second));
  }
  return phrases;
}

// "2 GPUs of type 'a100' with at least 40G"
std::string wanted_cards(const Request& request) {
  auto words = gpus_asked_text(request);
  if (!request.gpu_type.empty()) words += fmt::format(" of type '{}'", request.gpu_type);
  if (request.gpu_memory) words += " with at least " + format_size(*request.gpu_memory);
  return words;
}

std::string needs_more(const std::string& need, std::size_t free) {
  return fmt::format("It needs {}, and {} free.", need,
                     free == 0 ? "none is" : fmt::format("only {} {}", free, free == 1 ? "is" : "are"));
}

std::string why_links_are_weaker(const Explainer& job, LinkClass given) {
  const auto& request = job.demand.request;
  if (job.placer.groups().best_class(job.pool.usable(job.demand.suitable), request.gpus) >= given) {
    return "each better-linked set has a card that is unavailable";
  }
  if (request.links != Links::Best) {
    return fmt::format("no better-linked set was free, and --links={} does not wait for one",
                       name_of(request.links));
  }
  return fmt::format("no better-linked set came free within {} (links_wait)",
                     format_duration(job.situation.policy.links_wait));
}

std::optional<std::string> links_notice(const Explainer& job, const Cards& cards) {
  if (cards.size() < 2) return std::nullopt;
  const auto given = weakest_link(job.placer.machine(), cards);
  const auto best = job.placer.groups().best_class(job.demand.suitable, job.demand.request.gpus).value();
  if (given <= best && given <= LinkClass::P2p) return std::nullopt;
  return fmt::format("{} {}: {}", name_cards(cards), how_linked(given),
                     given > best ? why_links_are_weaker(job, given)
                                  : fmt::format("this machine has no {} that are linked better",
                                                wanted_cards(job.demand.request)));
}

std::optional<std::string> cores_notice(const Explainer& job, const Placement& placement) {
  auto distant = placement.cores;
  std::erase_if(distant, [&](int core) { return job.placer.cores().is_near_any(placement.cards, core); });
  if (placement.cards.empty() || distant.empty()) return std::nullopt;
  const auto cpus = cpus_of(job.placer.machine(), distant);
  return fmt::format("{} {} {} not next to {}: too few nearer cores were free",
                     cpus.size() == 1 ? "CPU" : "CPUs", format_ranges(cpus), cpus.size() == 1 ? "is" : "are",
                     name_cards(placement.cards));
}

}  // namespace

std::vector<std::string> Explainer::notices(const Placement& placement) const {
  Words notices;
  for (const auto& notice : {links_notice(*this, placement.cards), cores_notice(*this, placement)}) {
    if (notice) notices.push_back(*notice);
  }
  for (const auto& phrase : unavailable_cards(*this)) notices.push_back(phrase + ", so it was skipped");
  return notices;
}

WaitReason Explainer::lacks_resources() const {
  const auto& request = demand.request;
  const auto shortage = placer.shortage(demand, pool);
  WaitReason reason{.kind = WaitKind::Resources};
  Words lacking;
  if (shortage.cards) {
    lacking.emplace_back("GPUs");
    add_sentence(reason,
                 request.card_parts > 0
                     ? fmt::format("It needs {}, and no card has that much left.", wanted_cards(request))
                     : needs_more(wanted_cards(request), pool.free(demand.suitable).size()));
    add_card_holders(reason, pool, demand.suitable, name_of_job);
    for (const auto& phrase : unavailable_cards(*this)) add_sentence(reason, phrase + ".");
  }
  if (shortage.cores) {
    lacking.emplace_back("cores");
    const auto need = core_need(placer.machine(), request);
    add_sentence(reason,
                 needs_more(count_of(need.count, need.is_in_cpus ? "CPU" : "core"), need.free_in(pool)));
    add_reservers(reason, pool.core_claims(), name_of_job);
  }
  if (shortage.memory) {
    lacking.emplace_back("memory");
    add_sentence(reason,
                 fmt::format("It needs {} of memory{}, and {} is free.", format_size(*shortage.memory),
                             request.memory ? "" : " (the default for its cards)",
                             pool.free_memory() == 0 ? "none" : "only " + format_size(pool.free_memory())));
    add_reservers(reason, pool.memory_claims(), name_of_job);
  }
  reason.summary = in_prose(lacking);
  return reason;
}

WaitReason Explainer::lacks_usable_cards() const {
  const bool are_enough = std::ssize(pool.usable(demand.suitable)) >= demand.request.gpus;
  WaitReason reason{.kind = WaitKind::Unavailable, .summary = "unavailable GPUs"};
  add_sentence(reason, fmt::format("It needs {}{}, more than it could have even if every running job ended.",
                                   wanted_cards(demand.request), are_enough ? " with P2P" : ""));
  for (const auto& phrase : unavailable_cards(*this)) add_sentence(reason, phrase + ".");
  add_sentence(reason, "Later jobs may start meanwhile.");
  if (are_enough) add_sentence(reason, "Submitted with --links=any, it could run on the other cards.");
  return reason;
}

WaitReason Explainer::leaves_reserve(const Pool& left) const {
  const bool lacks_memory = placer.shortage(demand, left).memory.has_value();
  const auto spare =
      lacks_memory ? format_size(pool.free_memory()) + " of memory" : count_of(pool.free_cores(), "core");
  WaitReason reason{.kind = WaitKind::Resources, .summary = lacks_memory ? "memory" : "cores"};
  add_sentence(reason, fmt::format("The machine has {} free, but keeps {} back for {}, "
                                   "so that jobs with GPUs can start (see `reserve` in gpuq.toml).",
                                   spare, lacks_memory ? "memory" : "cores",
                                   count_of(left.cards_with_room(), "free GPU")));
  if (lacks_memory) {
    add_reservers(reason, pool.memory_claims(), name_of_job);
  } else {
    add_reservers(reason, pool.core_claims(), name_of_job);
  }
  return reason;
}

WaitReason Explainer::awaits_links(const Cards& offered, const Cards& awaited, const LinkWish& wish) const {
  const auto& machine = placer.machine();
  WaitReason reason{.kind = WaitKind::Links, .summary = "linked GPUs"};
  add_sentence(reason, fmt::format("{} are free, but they {}. It waits for {}, which {}.",
                                   name_cards(offered), how_linked(weakest_link(machine, offered)),
                                   name_cards(awaited), how_linked(weakest_link(machine, awaited))));
  add_card_holders(reason, pool, awaited, name_of_job);
  add_sentence(reason, wish.will_settle ? fmt::format("In {} it will settle for weaker links.",
                                                      format_duration(wish.deadline.value() - situation.now))
                                        : "It asked for --links=p2p, so it waits as long as that takes.");
  add_sentence(reason, "Submitted with --links=any, it would start now.");
  return reason;
}

WaitReason no_longer_fits(const Misfit& misfit) {
  return {.kind = WaitKind::Unavailable,
          .summary = "changed machine",
          .explanation = fmt::format("The machine has changed since it was submitted: {}. "
                                     "Later jobs may start meanwhile. If the change is for good, cancel it.",
                                     misfit.cause)};
}

WaitReason cannot_share(const Misfit& misfit) {
  return {.kind = WaitKind::Unavailable,
          .summary = "compute mode",
          .explanation = fmt::format("The cards have changed since it was submitted: {}. "
                                     "Later jobs may start meanwhile.",
                                     misfit.cause)};
}

WaitReason waits_its_turn(JobId first, const NameOfJob& name_of_job, const WaitReason& its_reason,
                          bool was_overtaken) {
  WaitReason reason{.kind = WaitKind::Turn, .summary = "its turn", .blockers = {first}};
  add_sentence(
      reason, fmt::format("Job {} is ahead of it and waits for {}.", name_of_job(first), its_reason.summary));
  if (was_overtaken)
    add_sentence(reason, "That job has been overtaken once, so it now goes first whatever its rank.");
  return reason;
}

WaitReason might_delay(WaitReason its_turn, Seconds room) {
  add_sentence(its_turn, "Enough is free for this one, but starting it might delay a job that is ahead.");
  if (room > Seconds(0)) {
    add_sentence(its_turn,
                 fmt::format("With a time limit below {} it would start now.", format_duration(room)));
  }
  return its_turn;
}

WaitReason shares_limit_with(JobId first, const NameOfJob& name_of_job) {
  return {.kind = WaitKind::Turn,
          .summary = "its turn",
          .explanation = fmt::format("Job {} is ahead of it. Enough is free for this one, "
                                     "but a limit on their user or partition has no room for both.",
                                     name_of_job(first)),
          .blockers = {first}};
}

WaitReason is_beyond_depth(int depth) {
  return {
      .kind = WaitKind::Turn,
      .summary = "its turn",
      .explanation = fmt::format("The queue looks past at most {} jobs that cannot start, and that many are "
                                 "ahead of it. Holding or cancelling some of them would let it through.",
                                 depth)};
}

WaitReason is_starting() {
  return {.kind = WaitKind::Turn, .summary = "its start", .explanation = "It is about to start."};
}

}  // namespace gpuq
