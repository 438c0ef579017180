#include "tune/search.h"

#include <algorithm>
#include <tuple>

#include "tune/statistics.h"

namespace gpuq::tune {
namespace {

using Candidates = std::vector<Candidate>;
using Places = std::vector<std::size_t>;

constexpr std::size_t leader_repeats = 3;  // The fewest that tell the noise.

bool was_tried(const Candidate& candidate) {
  return !candidate.speeds.empty() || !candidate.failure.empty();
}

bool parent_gives_hope(const Candidate& candidate, const Candidates& all) {
  const auto& parent = all[*candidate.parent];
  // Other flags or other cores may cure a fault. More copies of it will not.
  if (!parent.counts()) return candidate.layout.runs == parent.layout.runs;
  // A single run that is not the fastest cannot give the most sampling either.
  const auto leader = leader_for(candidate.layout.runs == 1 ? Goal::Fastest : Goal::Sampling, all);
  return !leader || candidate.hope * mean_of(parent.speeds) >= mean_of(all[*leader].speeds);
}

Places first_looks(const Candidates& all) {
  Places wanted;
  for (std::size_t at = 0; at < all.size(); ++at) {
    const auto& candidate = all[at];
    if (was_tried(candidate)) continue;
    if (!candidate.parent || (was_tried(all[*candidate.parent]) && parent_gives_hope(candidate, all)))
      wanted.push_back(at);
  }
  std::ranges::sort(wanted, {}, [&](std::size_t at) { return std::pair(all[at].stage, at); });
  return wanted;
}

Places repeats(const Candidates& all, int most) {
  const Noise noise(all);
  Places unproven_leaders;
  Places close_calls;
  for (const auto goal : {Goal::Fastest, Goal::Sampling}) {
    const auto leader = leader_for(goal, all);
    if (!leader) continue;
    if (all[*leader].speeds.size() < leader_repeats) unproven_leaders.push_back(*leader);
    for (std::size_t at = 0; at < all.size(); ++at) {
      const auto& rival = all[at];
      if (at == leader || !rival.counts() || !competes_for(goal, rival)) continue;
      if (!noise.is_clearly_faster(all[*leader], rival)) close_calls.insert(close_calls.end(), {at, *leader});
    }
  }
  // Taking turns spreads any drift in the machine's speed over all of them.
  const auto turn = [&](std::size_t at) {
    return std::tuple(all[at].speeds.size(), -mean_of(all[at].speeds), at);
  };
  std::ranges::sort(unproven_leaders, {}, turn);
  std::ranges::sort(close_calls, {}, turn);
  auto wanted = unproven_leaders;
  wanted.insert(wanted.end(), close_calls.begin(), close_calls.end());
  std::erase_if(wanted, [&](std::size_t at) { return std::ssize(all[at].speeds) >= most; });
  return wanted;
}

// The last third of the budget goes to making sure, rather than to the less likely candidates.
Places in_order_of_need(const Candidates& all, const Allowance& allowance) {
  auto wanted = first_looks(all);
  const auto is_unlikely = [&](std::size_t at) { return all[at].stage > 0; };
  const auto place =
      allowance.left * 3 < allowance.budget ? std::ranges::find_if(wanted, is_unlikely) : wanted.end();
  const auto again = repeats(all, allowance.most_repeats);
  wanted.insert(place, again.begin(), again.end());
  return wanted;
}

}  // namespace

Seconds length_for(Seconds budget, std::size_t candidates) {
  const auto benchmarks = static_cast<int>(std::min<std::size_t>(candidates, 16)) + 10;
  return std::clamp<Seconds>(budget * 3 / 4 / benchmarks, Seconds(2), Seconds(120));
}

Milliseconds expected_time(const Candidate& candidate, const Candidates& all, Milliseconds length) {
  if (!candidate.speeds.empty()) return candidate.longest;
  Milliseconds total{};
  int measured = 0;
  for (const auto& other : all) {
    if (other.speeds.empty()) continue;
    total += other.longest;
    ++measured;
  }
  return measured > 0 ? total / measured : length;
}

std::optional<std::size_t> next_candidate(const Candidates& candidates, const Allowance& allowance) {
  auto wanted = in_order_of_need(candidates, allowance);
  std::erase_if(wanted, [&](std::size_t at) {
    return expected_time(candidates[at], candidates, allowance.length) > allowance.left;
  });
  if (wanted.empty()) return std::nullopt;
  const auto ready = std::ranges::find_if(wanted, [&](std::size_t at) { return !candidates[at].postponed; });
  if (ready != wanted.end()) return *ready;
  // The smallest job is the likeliest to start.
  return std::ranges::min(wanted, {}, [&](std::size_t at) {
    return std::pair(candidates[at].layout.gpus, candidates[at].layout.cores);
  });
}

bool is_settled(const Candidates& candidates, int most_repeats) {
  return first_looks(candidates).empty() && repeats(candidates, most_repeats).empty();
}

bool is_hopeless(std::size_t index, const Candidates& candidates) {
  for (const auto* candidate = &candidates[index]; !was_tried(*candidate) && candidate->parent;) {
    const auto& parent = candidates[*candidate->parent];
    if (was_tried(parent)) return !parent_gives_hope(*candidate, candidates);
    candidate = &parent;
  }
  return false;
}

void note_busy_queue(const Layout& layout, Candidates& candidates) {
  for (auto& candidate : candidates) candidate.postponed |= layout.fits_within(candidate.layout);
}

void note_free_queue(const Layout& layout, Candidates& candidates) {
  for (auto& candidate : candidates) candidate.postponed &= !candidate.layout.fits_within(layout);
}

}  // namespace gpuq::tune
