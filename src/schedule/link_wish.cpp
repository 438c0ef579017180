#include "schedule/link_wish.h"

namespace gpuq {

std::optional<LinkWish> link_wish(const Placer& placer, const Situation& situation, const JobRecord& job,
                                  const Cards& usable) {
  const auto& request = job.spec.request;
  if (std::ssize(usable) < request.gpus) return std::nullopt;
  if (request.gpus < 2 || request.links == Links::Any) return LinkWish{};

  const auto best = placer.groups().best_class(usable, request.gpus).value();
  const auto ends = job.links_wait_began.value_or(situation.now) + situation.policy.links_wait;
  const auto deadline = job.links_wait_began ? std::optional(ends) : std::nullopt;
  if (request.links == Links::P2p) {
    if (best > LinkClass::P2p) return std::nullopt;
    return LinkWish{.weakest = LinkClass::P2p, .deadline = deadline};
  }
  if (best == LinkClass::Far || situation.now >= ends) return LinkWish{};
  return LinkWish{.weakest = best, .will_settle = true, .deadline = deadline};
}

}  // namespace gpuq
