#include "report/usage/wording.h"

#include <fmt/format.h>

#include "machine/machine.h"
#include "report/figures.h"
#include "syntax/amounts.h"
#include "syntax/text.h"

namespace gpuq::report {
namespace {

// A run's first and last moments have no readings, and that alone deserves no mark.
bool is_partly_known(double known_hours, const Tally& tally) {
  return known_hours > 0 && known_hours < 0.99 * tally.gpu_hours;
}

bool has_mark(const Tally& tally) {
  return is_partly_known(tally.sampled_hours, tally) || is_partly_known(tally.metered_hours, tally);
}

std::string utilisation_cell(const Tally& tally) {
  const auto mean = tally.utilisation();
  if (!mean) return "-";
  return fmt::format("{:.0f}%{}", *mean, is_partly_known(tally.sampled_hours, tally) ? "*" : "");
}

std::string energy_cell(const Tally& tally) {
  if (!tally.energy) return "-";
  return format_energy(*tally.energy) + (is_partly_known(tally.metered_hours, tally) ? "*" : "");
}

std::string ns_cell(const Tally& tally) {
  return tally.simulated_ns ? format_figure(*tally.simulated_ns) : "-";
}

std::size_t present_cards(const Ledger& ledger) {
  return std::ranges::count(ledger.cards, false, &CardAccount::removed);
}

// Of the cards that the machine has now.
double machine_share(const Ledger& ledger) {
  Tally present;
  for (const auto& card : ledger.cards) {
    if (!card.removed) present += card.tally;
  }
  return ledger.share_held(present, present_cards(ledger));
}

}  // namespace

std::string period_text(Period period) {
  const auto moment = [&](Time time) {
    const auto text = format_time(time);
    return period.length() < std::chrono::hours(1) ? text : text.substr(0, text.rfind(':'));
  };
  return fmt::format("From {} to {} ({})", moment(period.from), moment(period.to),
                     format_duration(period.length()));
}

std::string card_label(const CardAccount& card) {
  return fmt::format("GPU {}{}", card_name(card.uuid, card.gpu), card.removed ? " (removed)" : "");
}

std::string headline(const Ledger& ledger) {
  const auto& total = ledger.total;
  if (total.runs == 0) return "No job ran in this period.";
  const auto runs = total.runs == 1 ? "1 run" : format_count(total.runs) + " runs";
  if (total.gpu_hours == 0) return fmt::format("{} held no GPU.", runs);
  const auto held = fmt::format("{} held {} GPU-hours", runs, format_figure(total.gpu_hours));
  if (present_cards(ledger) == 0) return held + '.';
  return fmt::format("{}. The {} taken {} of the time.", held,
                     present_cards(ledger) == 1 ? "card was" : "cards were",
                     format_share(machine_share(ledger)));
}

std::vector<Fact> facts(const Ledger& ledger) {
  const auto& total = ledger.total;
  if (total.runs == 0) return {};
  std::vector<Fact> known{
      {"GPU-hours", format_figure(total.gpu_hours), "on " + count_of(ledger.cards.size(), "card")},
      {"Runs", format_count(total.runs), "by " + count_of(ledger.users.size(), "user")}};
  if (total.utilisation()) known.push_back({"Utilisation", utilisation_cell(total), "while held"});
  if (total.energy) known.push_back({"Energy", energy_cell(total), "of the cards, while held"});
  if (total.simulated_ns) known.push_back({"Simulated", ns_cell(total) + " ns", "by the MD runs seen"});
  return known;
}

Table card_table(const Ledger& ledger) {
  Table table{{"Card", "Model", "Runs", "GPU-hours", "Held", "Utilisation", "Energy", "ns"}};
  for (const auto& card : ledger.cards) {
    const auto& tally = card.tally;
    table.rows.push_back({card_label(card), card.model.empty() ? "-" : card.model, format_count(tally.runs),
                          format_figure(tally.gpu_hours), format_share(ledger.share_held(tally, 1)),
                          utilisation_cell(tally), energy_cell(tally), ns_cell(tally)});
  }
  return table;
}

Table user_table(const Ledger& ledger) {
  Table table{{"User", "Runs", "GPU-hours", "Share", "CPU-hours", "Utilisation", "Energy", "ns"}};
  const auto add_row = [&](const std::string& user, const Tally& tally) {
    const double all = ledger.total.gpu_hours;
    table.rows.push_back({user, format_count(tally.runs), format_figure(tally.gpu_hours),
                          all > 0 ? format_share(tally.gpu_hours / all) : "-", format_figure(tally.cpu_hours),
                          utilisation_cell(tally), energy_cell(tally), ns_cell(tally)});
  };
  for (const auto& [user, tally] : ranked_users(ledger)) add_row(user, tally);
  if (ledger.users.size() > 1) add_row("all users", ledger.total);
  return table;
}

std::vector<std::string> notes(const Ledger& ledger) {
  std::vector<std::string> found;
  if (std::ranges::any_of(ledger.cards, has_mark, &CardAccount::tally) || has_mark(ledger.total) ||
      std::ranges::any_of(ledger.users, [](const auto& user) { return has_mark(user.second); }))
    found.emplace_back("* marks a figure that leaves out time for which there are no readings.");
  if (ledger.simulated && present_cards(ledger) > 0)
    found.emplace_back("The machine's GPUs are simulated, and report no utilisation or energy.");
  return found;
}

}  // namespace gpuq::report
