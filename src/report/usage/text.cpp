#include "report/usage/text.h"

#include <fmt/format.h>

#include <numeric>

#include "report/table_text.h"
#include "report/usage/wording.h"
#include "syntax/amounts.h"
#include "syntax/table.h"
#include "syntax/terminal.h"

namespace gpuq::report {
namespace {

constexpr int strip_length = 60;
constexpr std::size_t most_letters = 12;

char mark_for(Period slot, const std::vector<Holding>& holdings, const Legend& legend) {
  std::vector<double> hours(legend.entries().size());
  for (const auto& holding : holdings) {
    if (const double inside = overlap(holding.period, slot).hours(); inside > 0)
      hours[legend.entry_for(holding)] += inside * holding.density();
  }
  const double held = std::reduce(hours.begin(), hours.end());
  if (held == 0) return '.';
  const auto longest = std::ranges::max_element(hours) - hours.begin();
  return static_cast<char>((2 * held >= slot.hours() ? 'A' : 'a') + longest);
}

std::string timeline_text(const Ledger& ledger) {
  const Legend legend(ledger, most_letters);
  if (legend.entries().empty()) return "";
  const auto period = ledger.period;
  const auto start = format_time(period.from);
  std::vector<Row> rows{
      {"",
       {fmt::format("{}{:>{}}", start, format_time(period.to), strip_length - start.size()), Colour::Dim}}};
  for (const auto& card : ledger.cards) {
    const auto holdings = card.timeline.holdings();
    std::string strip;
    for (int at = 0; at < strip_length; ++at)
      strip += mark_for(period.part(at, strip_length), holdings, legend);
    rows.push_back({card_label(card), strip});
  }
  std::vector<Row> key;
  char letter = 'A';
  for (const auto& entry : legend.entries()) key.push_back({fmt::format("  {}", letter++), entry});
  const auto each = period.length() / strip_length;
  return fmt::format(
      "\n{}\nEach character is {}. A small letter: held for under half of it. A dot: free.\n{}",
      format_table({}, rows), each < Milliseconds(100) ? "under 0.1s" : format_duration(each),
      format_table({}, key));
}

}  // namespace

std::string usage_text(const Ledger& ledger) {
  auto text = fmt::format("{}\n{}.\n", paint(headline(ledger), Colour::Bold), period_text(ledger.period));
  if (ledger.total.runs == 0) return text;
  for (const auto& table : {card_table(ledger), user_table(ledger)}) {
    if (!table.rows.empty()) text += '\n' + table_text(table);
  }
  text += timeline_text(ledger);
  if (const auto lines = notes(ledger); !lines.empty()) text += fmt::format("\n{}\n", fmt::join(lines, "\n"));
  return text;
}

}  // namespace gpuq::report
