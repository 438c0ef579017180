#include "schedule/scheduler.h"

#include <utility>

#include "schedule/forecast.h"
#include "schedule/misfit.h"
#include "schedule/pass.h"

namespace gpuq {

const WaitReason& Reasons::of(const JobRecord& job) const {
  const auto found = examined.find(job.id);
  return found != examined.end() ? found->second : of_other(job.spec.request.gpus > 0);
}

Scheduler::Scheduler(Machine machine) : placer_(std::make_shared<Placer>(std::move(machine))) {}

std::optional<Misfit> Scheduler::misfit(const Request& request,
                                        const std::map<int, std::string>& unshareable) const {
  const Demand demand{request, suitable_cards(placer_->machine(), request)};
  const auto misfit = find_misfit(*placer_, demand);
  return misfit ? misfit : no_card_to_share(demand, unshareable);
}

Plan Scheduler::plan(const Situation& situation) const {
  return make_pass(*placer_, situation, nullptr);
}

Reasons Scheduler::explain(const Situation& situation) const {
  // The true walk comes last, since the line remembers whom its latest walk found at a limit.
  const auto expected = forecast_starts(*placer_, situation);
  Reasons reasons;
  make_pass(*placer_, situation, &reasons);
  for (const auto& [job, wants_gpus, start] : expected) {
    reasons.examined.try_emplace(job, reasons.of_other(wants_gpus)).first->second.expected_start = start;
  }
  return reasons;
}

}  // namespace gpuq
