#include <algorithm>

#include "report/html/parts.h"
#include "report/html/plots.h"
#include "report/html/style.h"
#include "tune/views.h"
#include "tune/wording.h"

namespace gpuq::tune {
namespace {

using html::Markup;

constexpr std::size_t single_colour = 0;
constexpr std::size_t several_colour = 2;
constexpr std::size_t range_colour = 1;

// Solid as far as its slowest benchmark, and in another colour from there to its fastest.
html::Bar speed_bar(const Candidate& candidate, double scale) {
  const auto [least, most] = std::ranges::minmax(candidate.speeds);
  const auto colour = candidate.layout.runs == 1 ? single_colour : several_colour;
  html::Bar bar{label_of(candidate),
                with_spread(candidate.speeds, scale),
                {{0, scale * least, candidate.counts() ? colour : html::colour_count}}};
  if (most > least) bar.parts.push_back({scale * least, scale * most, range_colour});
  return bar;
}

Markup speed_charts(const Tuning& tuning) {
  html::BarChart speed{"Speed of all runs together", tuning.unit};
  html::BarChart thrift{"Work from each card", per_gpu_hour_unit(tuning)};
  speed.key = {
      {"one run", single_colour}, {"several runs", several_colour}, {"range of repeats", range_colour}};
  thrift.key = speed.key;
  bool all_count = true;
  for (const auto at : ranking(tuning)) {
    const auto& candidate = tuning.candidates[at];
    all_count &= candidate.counts();
    speed.bars.push_back(speed_bar(candidate, 1));
    if (const auto scale = per_gpu_hour(1, candidate); scale && candidate.counts())
      thrift.bars.push_back(speed_bar(candidate, *scale));
  }
  if (!all_count) speed.key.emplace_back("not counted", html::colour_count);
  return html::plot_grid({html::bar_chart(speed), html::bar_chart(thrift)});
}

Markup answer_article(Goal goal, const Answer& answer, const Tuning& tuning, Directives directives) {
  const auto fact = answer_fact(goal, answer, tuning);
  Markup content("<h3>{}: {}</h3>", fact.label, fact.detail);
  for (const auto& remark : answer_remarks(answer, tuning)) content += {"<p>{}</p>", html::prose(remark)};
  const auto script = advised_script(tuning, tuning.candidates[answer.candidate], directives);
  Markup lines;
  for (const auto line : split(trim(script), '\n')) lines += {"{}\n", line};
  return {"<article class=\"good\">{}<pre>{}</pre><p>Or: <code>{}</code></p></article>\n", content, lines,
          submit_line(goal, tuning)};
}

}  // namespace

std::string tuning_page(const Tuning& tuning, Directives directives) {
  const auto verdict = judge(tuning);
  std::vector<report::Fact> facts;
  Markup answers;
  for (const auto goal : {Goal::Fastest, Goal::Sampling}) {
    const auto& answer = verdict.answer(goal);
    if (!answer) continue;
    facts.push_back(answer_fact(goal, *answer, tuning));
    answers += answer_article(goal, *answer, tuning, directives);
  }
  Markup failures;
  for (const auto& sentence : failure_sentences(tuning))
    failures += {"<article class=\"failure\"><p>{}</p></article>\n", sentence};

  Markup body;
  for (const auto& conclusion : verdict.conclusions) body += {"<p class=\"lead\">{}</p>\n", conclusion};
  body += html::tiles(facts);
  auto measurements = speed_charts(tuning);
  measurements += html::table(result_table(tuning, verdict));
  body += html::section("Measurements", measurements);
  body += html::section("What to submit", answers);
  body += html::section("Failures", failures);
  body += html::asides(closing_notes(tuning));
  return html::document({shell_join(tuning.command), summary_of(tuning)}, body, current_time());
}

}  // namespace gpuq::tune
