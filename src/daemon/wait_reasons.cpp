#include "daemon/wait_reasons.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "daemon/queue.h"
#include "schedule/card_match.h"
#include "schedule/order/limit_words.h"
#include "syntax/sharing_text.h"

namespace gpuq::daemon {

struct WaitReasons::Moment {
  Store& store;
  Settings settings;
  Machine machine;
  UseLedger ledger;
  Jobs running;
  Drains drains;
  std::optional<Standing> standing{};
  Reasons planned{};
  std::optional<WaitReason> for_all{};
  std::map<Likeness, WaitReason> unexamined{};
};

WaitReasons::WaitReasons(Settings settings, const Machine& machine, Store& store, Jobs running,
                         const std::function<Reasons(Standing&)>& explain)
    : moment_(std::make_shared<Moment>(Moment{store, std::move(settings), machine, store.use_ledger(),
                                              std::move(running), Drains(store, machine)})) {
  auto& moment = *moment_;
  auto& standing =
      moment.standing.emplace(moment.settings, machine, moment.ledger, moment.running, current_time());
  if (const auto& drain = moment.drains.of_machine) {
    moment.for_all = {
        WaitReason::Kind::Drained, "machine drained",
        fmt::format("The machine is {}. `gpuq resume` lets jobs start again.", drain_text(*drain))};
  } else {
    moment.planned = explain(standing);
  }
}

bool WaitReasons::has_examined(JobId job) const {
  return moment_->planned.examined.contains(job);
}

Rank WaitReasons::rank(const JobRecord& job) const {
  return moment_->standing->rank(job);
}

const WaitReason& WaitReasons::of(const JobRecord& job) const {
  auto& moment = *moment_;
  if (moment.for_all) return *moment.for_all;
  if (!has_examined(job.id)) {
    const auto [known, is_new] = moment.unexamined.try_emplace(likeness_of(job));
    const auto name_of_job = [&](JobId id) {
      return name_in_reasons(moment.store.find(id).value_or(JobRecord{.id = id}));
    };
    if (is_new) {
      const auto overdraft = moment.standing->overdraft(job);
      known->second =
          overdraft ? waits_for_limit(*overdraft, moment.running, name_of_job) : moment.planned.of(job);
    }
    return known->second;
  }
  auto& reason = moment.planned.examined.at(job.id);
  const auto is_drained = [&](int card) { return moment.drains.of_cards.contains(card); };
  if (reason.kind == WaitReason::Kind::Unavailable &&
      std::ranges::any_of(suitable_cards(moment.machine, job.spec.request), is_drained)) {
    reason.kind = WaitReason::Kind::Drained;
    reason.summary = "drained GPUs";
  }
  return reason;
}

}  // namespace gpuq::daemon
