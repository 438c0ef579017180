#include "schedule/pool.h"

#include <algorithm>
#include <iterator>
#include <set>

#include "syntax/card_share.h"

namespace gpuq {
namespace {

// The machine may have changed since the job started. What has left it is left out.
Placement placement_of(const Machine& machine, const Allocation& allocation) {
  Placement placement{.cores = cores_of(machine, allocation.cpus),
                      .spare_cores = cores_of(machine, allocation.allowed_cpus),
                      .memory = allocation.memory,
                      .card_parts = allocation.card_parts};
  for (const auto& gpu : machine.gpus) {
    if (std::ranges::count(allocation.gpu_uuids, gpu.uuid) > 0) placement.cards.push_back(gpu.index);
  }
  return placement;
}

}  // namespace

Pool::Pool(const Machine& machine, const Jobs& running, const std::map<int, std::string>& unavailable)
    : machine_(&machine),
      usable_(machine.gpus.size()),
      cards_(machine.gpus.size()),
      shared_(machine.gpus.size()),
      cores_(machine.cores.size()),
      lent_(machine.cores.size()),
      free_cores_(static_cast<int>(machine.cores.size())),
      free_cpus_(count_cpus(machine)),
      free_memory_(machine.memory) {
  for (const auto& gpu : machine.gpus) usable_[gpu.index] = !unavailable.contains(gpu.index);
  for (const auto& [id, job] : running) {
    if (job.allocation) claim(placement_of(machine, *job.allocation), {id});
  }
}

void Pool::claim(const Placement& placement, Claim claim) {
  for (const int card : placement.cards) {
    if (placement.card_parts > 0) {
      shares_.push_back({card, claim, placement.card_parts});
      shared_[card] += placement.card_parts;
    } else if (!cards_[card]) {
      cards_[card] = claim;
    }
  }
  for (const int core : placement.cores) {
    if (cores_[core]) continue;
    cores_[core] = claim;
    free_cores_ -= 1;
    free_cpus_ -= static_cast<int>(machine_->cores[core].cpus.size());
  }
  for (const int core : placement.spare_cores) lent_[core] = true;
  if (placement.memory > 0) memory_.emplace_back(claim, placement.memory);
  free_memory_ -= placement.memory;
}

template <typename Predicate>
void Pool::release_if(Predicate has_ended) {
  const auto goes = [&](const std::optional<Claim>& claim) {
    return claim && !claim->waiting && has_ended(claim->job);
  };
  for (int core = 0; core < std::ssize(cores_); ++core) {
    if (!goes(cores_[core])) continue;
    cores_[core].reset();
    free_cores_ += 1;
    free_cpus_ += static_cast<int>(machine_->cores[core].cpus.size());
  }
  for (const auto& [claim, size] : memory_) free_memory_ += goes(claim) ? size : 0;
  std::erase_if(memory_, [&](const auto& held) { return goes(held.first); });
  std::ranges::replace_if(cards_, goes, std::optional<Claim>());
  for (const auto& share : shares_) shared_[share.card] -= goes(share.claim) ? share.card_parts : 0;
  std::erase_if(shares_, [&](const CardClaim& share) { return goes(share.claim); });
}

void Pool::release(JobId job) {
  release_if([&](JobId holder) { return holder == job; });
}

void Pool::release_jobs_without_cards() {
  std::set<JobId> with_cards;
  for (const auto& share : shares_) with_cards.insert(share.claim.job);
  for (const auto& claim : cards_) {
    if (claim) with_cards.insert(claim->job);
  }
  release_if([&](JobId holder) { return !with_cards.contains(holder); });
}

int Pool::free_parts(int card) const {
  return usable_[card] && !cards_[card] ? std::max(parts_of_a_card - shared_[card], 0) : 0;
}

int Pool::cards_with_room() const {
  int count = 0;
  for (int card = 0; card < std::ssize(cards_); ++card) count += free_parts(card) >= least_card_parts ? 1 : 0;
  return count;
}

std::vector<CardClaim> Pool::card_claims(const Cards& cards) const {
  std::vector<CardClaim> claims;
  std::ranges::copy_if(shares_, std::back_inserter(claims),
                       [&](const CardClaim& share) { return std::ranges::binary_search(cards, share.card); });
  for (const int card : cards) {
    if (cards_[card]) claims.push_back({card, *cards_[card]});
  }
  return claims;
}

int Pool::free_cards() const {
  int count = 0;
  for (int card = 0; card < std::ssize(cards_); ++card) count += is_card_free(card) ? 1 : 0;
  return count;
}

std::vector<Claim> Pool::memory_claims() const {
  std::vector<Claim> claims(memory_.size());
  std::ranges::transform(memory_, claims.begin(), [](const auto& held) { return held.first; });
  return claims;
}

Cards Pool::usable(Cards cards) const {
  std::erase_if(cards, [&](int card) { return !usable_[card]; });
  return cards;
}

Cards Pool::free(Cards cards) const {
  std::erase_if(cards, [&](int card) { return !is_card_free(card); });
  return cards;
}

Cards Pool::open_to(const Request& request, Cards cards) const {
  if (request.card_parts == 0) return free(std::move(cards));
  std::erase_if(cards, [&](int card) { return free_parts(card) < request.card_parts; });
  return cards;
}

int count_cpus(const Machine& machine) {
  std::size_t count = 0;
  for (const auto& core : machine.cores) count += core.cpus.size();
  return static_cast<int>(count);
}

Cores cores_of(const Machine& machine, const std::vector<int>& cpus) {
  const auto is_listed = [&](int cpu) { return std::ranges::binary_search(cpus, cpu); };
  Cores cores;
  for (int core = 0; core < std::ssize(machine.cores); ++core) {
    if (std::ranges::any_of(machine.cores[core].cpus, is_listed)) cores.push_back(core);
  }
  return cores;
}

std::vector<int> cpus_of(const Machine& machine, const Cores& cores) {
  std::vector<int> cpus;
  for (const int core : cores) std::ranges::copy(machine.cores[core].cpus, std::back_inserter(cpus));
  std::ranges::sort(cpus);
  return cpus;
}

}  // namespace gpuq
