#include "cli/usage_json.h"

#include "cli/json_output.h"
#include "syntax/timestamp.h"

namespace gpuq::cli {
namespace {

Json with_tally(Json subject, const report::Tally& tally) {
  subject.update({{"runs", tally.runs},
                  {"gpu_hours", tally.gpu_hours},
                  {"cpu_hours", tally.cpu_hours},
                  {"utilisation_percent", tally.utilisation()},
                  {"sampled_gpu_hours", tally.sampled_hours},
                  {"energy_joules", tally.energy},
                  {"metered_gpu_hours", tally.metered_hours},
                  {"simulated_ns", tally.simulated_ns}});
  return subject;
}

Json account_json(const report::CardAccount& card) {
  auto timeline = Json::array();
  for (const auto& holding : card.timeline.holdings()) {
    timeline.push_back(with_tally({{"from", format_timestamp(holding.period.from)},
                                   {"to", format_timestamp(holding.period.to)},
                                   {"user", holding.user},
                                   {"job", text_or_null(holding.job)},
                                   {"name", text_or_null(holding.name)}},
                                  holding.tally));
  }
  return with_tally({{"index", card.gpu},
                     {"uuid", card.uuid},
                     {"model", text_or_null(card.model)},
                     {"removed", card.removed},
                     {"timeline", std::move(timeline)}},
                    card.tally);
}

}  // namespace

void print_usage_json(const report::Ledger& ledger) {
  auto cards = Json::array();
  for (const auto& card : ledger.cards) cards.push_back(account_json(card));
  auto users = Json::array();
  for (const auto& [user, tally] : ranked_users(ledger)) users.push_back(with_tally({{"user", user}}, tally));
  print_json({{"from", format_timestamp(ledger.period.from)},
              {"to", format_timestamp(ledger.period.to)},
              {"simulated", ledger.simulated},
              {"total", with_tally(Json::object(), ledger.total)},
              {"users", std::move(users)},
              {"gpus", std::move(cards)}});
}

}  // namespace gpuq::cli
