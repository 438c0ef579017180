#include <fmt/format.h>

#include "report/html/axes.h"
#include "report/html/pages.h"
#include "report/html/parts.h"
#include "report/html/plots.h"
#include "report/html/style.h"
#include "report/usage/wording.h"
#include "syntax/text.h"

namespace gpuq::html {
namespace {

using report::Holding;
using report::Ledger;
using report::Legend;

// In pixels. A lane has the card's utilisation above its bars, if any card has readings.
constexpr int profile_height = 16;
constexpr int bar_height = 24;

// So that a run of seconds can be seen in a month. In per cent.
constexpr double thinnest_bar = 0.12;

std::string holding_name(const Holding& holding) {
  const auto who = holding.job.empty() ? count_of(holding.tally.runs, "run") : holding.job;
  return holding.name.empty() ? who : who + ' ' + shortened(holding.name, 80);
}

std::string holding_tip(const Holding& holding) {
  const auto mean = holding.tally.utilisation();
  return fmt::format("{}, by {}. {}{}.", holding_name(holding), holding.user, period_text(holding.period),
                     mean ? fmt::format(", {:.0f}% utilised", *mean) : "");
}

Markup draw_holding(const Holding& holding, report::Period period, std::size_t colour, int bar_top) {
  const double x = std::min(100 * period.share_before(holding.period.from), 100 - thinnest_bar);
  const double width = std::max(100 * period.share_before(holding.period.to) - x, thinnest_bar);
  Markup shapes(R"(<rect class="solid" y="{}" width="100%" height="{}" opacity="{:.2f}"/>)", bar_top,
                bar_height, std::clamp(holding.density(), 0.25, 1.0));
  if (const auto mean = holding.tally.utilisation()) {
    // An idle card keeps a hairline, and so differs from one without readings.
    const double height = 1 + (profile_height - 3) * std::clamp(*mean / 100, 0.0, 1.0);
    shapes +=
        {R"(<rect class="profile" y="{:.1f}" width="100%" height="{:.1f}"/>)", bar_top - 2 - height, height};
  }
  if (width > 0.5) shapes += {R"(<line class="seam" x1="100%" x2="100%" y2="100%"/>)"};
  if (width > 4) {
    const auto room = static_cast<std::size_t>(width);
    shapes += {R"(<text class="label minor" x="6" y="{}">{}</text>)", bar_top + 16,
               shortened(holding_name(holding), room)};
  }
  return {"<svg class=\"c{}\" x=\"{:.3f}%\" width=\"{:.3f}%\"><title>{}</title>{}</svg>\n",
          colour,
          x,
          width,
          holding_tip(holding),
          shapes};
}

Markup timeline_figure(const Ledger& ledger) {
  const Legend legend(ledger, colour_count);
  if (legend.entries().empty()) return {};
  const auto colour_of = [&](std::size_t entry) { return legend.is_others(entry) ? colour_count : entry; };
  const auto ticks = clock_ticks(ledger.period);
  const int bar_top = ledger.total.utilisation() ? profile_height : 0;

  Markup lanes;
  for (const auto& card : ledger.cards) {
    Markup lane(R"(<rect class="track" y="{}" width="100%" height="{}" opacity="0.5"/>{})", bar_top,
                bar_height, tick_lines(ticks));
    for (const auto& holding : card.timeline.holdings())
      lane += draw_holding(holding, ledger.period, colour_of(legend.entry_for(holding)), bar_top);
    lanes += {"<span>{0}</span><svg role=\"img\" aria-label=\"Who held {0}\" height=\"{1}\">{2}</svg>\n",
              card_label(card), bar_top + bar_height, lane};
  }
  Markup key;
  for (std::size_t at = 0; at < legend.entries().size(); ++at)
    key += key_entry(legend.entries()[at], colour_of(at));
  return figure_with("Who held which card", bar_top > 0 ? "with each run's mean utilisation above it" : "",
                     key,
                     {"<div class=\"lanes\">\n{}<span></span><svg class=\"axis\">{}</svg></div>", lanes,
                      tick_labels(ticks, "-4")});
}

// Each bar is the GPU-hours held, of which those with readings are split by utilisation.
Markup user_chart(const Ledger& ledger) {
  if (ledger.users.size() < 2 || ledger.total.gpu_hours == 0) return {};
  BarChart chart{"GPU-hours"};
  if (ledger.total.utilisation())
    chart.key = {{"utilised", 0}, {"held idle", 1}, {"no readings", colour_count}};
  for (const auto& [user, tally] : ranked_users(ledger)) {
    if (tally.gpu_hours == 0) continue;
    auto& bar = chart.bars.emplace_back(bar_of(user, tally.gpu_hours, colour_count));
    bar.parts.insert(bar.parts.end(), {{0, tally.busy_hours, 0}, {tally.busy_hours, tally.sampled_hours, 1}});
  }
  return plot_grid({bar_chart(chart)});
}

}  // namespace

std::string usage_page(const Ledger& ledger) {
  auto body = tiles(facts(ledger));
  body += asides(notes(ledger));
  body += section("Timeline", timeline_figure(ledger));
  auto users = user_chart(ledger);
  users += table(user_table(ledger));
  body += section("Users", users);
  body += section(ledger.simulated ? "Cards (simulated)" : "Cards", table(card_table(ledger)));
  return document({"GPU usage. " + period_text(ledger.period), headline(ledger)}, body, current_time());
}

}  // namespace gpuq::html
