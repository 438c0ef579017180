#include "report/usage/csv.h"

#include <fmt/format.h>

#include "machine/machine.h"
#include "syntax/text.h"
#include "syntax/timestamp.h"

namespace gpuq::report {
namespace {

constexpr std::string_view tally_headings =
    "gpu_hours,cpu_hours,utilisation_percent,sampled_gpu_hours,energy_joules,metered_gpu_hours,simulated_ns";

// A spreadsheet computes a cell that starts like a formula, quoted or not, unless an apostrophe comes first.
// In much of Europe it also starts a cell after each semicolon.
std::string text_field(std::string_view text) {
  std::string field = "\"";
  bool may_start_cell = true;
  for (const char letter : printable(text)) {
    if (may_start_cell && std::string_view("=+-@").find(letter) != std::string_view::npos) field += '\'';
    field.append(letter == '"' ? 2 : 1, letter);
    may_start_cell = letter == ';' || (may_start_cell && (letter == ' ' || letter == '"'));
  }
  return field + '"';
}

std::string number_field(std::optional<double> number) {
  return number ? fmt::format("{:.10g}", *number) : "";
}

std::string tally_fields(const Tally& tally) {
  return fmt::format("{},{},{},{},{},{},{}", number_field(tally.gpu_hours), number_field(tally.cpu_hours),
                     number_field(tally.utilisation()), number_field(tally.sampled_hours),
                     number_field(tally.energy), number_field(tally.metered_hours),
                     number_field(tally.simulated_ns));
}

std::string period_fields(Period period) {
  return fmt::format("{},{}", format_timestamp(period.from), format_timestamp(period.to));
}

}  // namespace

std::string totals_csv(const Ledger& ledger) {
  auto lines = fmt::format("kind,user,gpu,uuid,model,from,to,runs,{}\n", tally_headings);
  const auto add_line = [&](const std::string& subject, const Tally& tally) {
    lines +=
        fmt::format("{},{},{},{}\n", subject, period_fields(ledger.period), tally.runs, tally_fields(tally));
  };
  for (const auto& card : ledger.cards)
    add_line(fmt::format("gpu,,{},{},{}", card.gpu, text_field(card.uuid), text_field(card.model)),
             card.tally);
  for (const auto& [user, tally] : ranked_users(ledger))
    add_line(fmt::format("user,{},,,", text_field(user)), tally);
  add_line("total,,,,", ledger.total);
  return lines;
}

std::string runs_csv_heading() {
  return fmt::format("job,name,user,state,gpus,from,to,{}\n", tally_headings);
}

std::string run_csv(const Stint& stint) {
  // With blanks between, since a spreadsheet reads "1,2" as a number and "1-2" as a date.
  std::vector<std::string> gpus(stint.cards.size());
  std::ranges::transform(stint.cards, gpus.begin(), [](const Stint::Card& card) {
    return card.uuid.empty() ? "?" : card_name(card.uuid, card.gpu);
  });
  return fmt::format("{},{},{},{},{},{},{}\n", stint.job, text_field(stint.name), text_field(stint.user),
                     name_of(stint.state), fmt::join(gpus, " "), period_fields(stint.period),
                     tally_fields(stint.tally));
}

}  // namespace gpuq::report
