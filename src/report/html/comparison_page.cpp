#include "report/html/pages.h"
#include "report/html/parts.h"
#include "report/html/plots.h"
#include "report/html/style.h"
#include "syntax/text.h"

namespace gpuq::html {
namespace {

using report::Comparison;

Markup comparison_plots(const Comparison& comparison) {
  const auto& subjects = comparison.names;
  BarChart speed{"Speed", "ns/day"};
  BarChart thrift{"Work for each GPU-hour", "ns"};
  BarChart energy{"GPU energy for each ns", "Wh"};
  Plot over_time{.title = "Speed since each job started", .unit = "ns/day", .shape = Plot::Shape::Slopes};
  const bool has_colours = subjects.size() <= colour_count;
  for (std::size_t at = 0; at < subjects.size(); ++at) {
    const auto colour = has_colours ? at : 0;
    const auto& report = comparison.reports[at];
    const auto& verdict = report.verdict;
    std::optional<double> watt_hours;
    if (verdict.energy && verdict.simulated_ns > 0.0)
      watt_hours = *verdict.energy / 3600 / *verdict.simulated_ns;
    speed.bars.push_back(bar_of(subjects[at], verdict.ns_per_day, colour));
    thrift.bars.push_back(bar_of(subjects[at], verdict.ns_per_gpu_hour, colour));
    energy.bars.push_back(bar_of(subjects[at], watt_hours, colour));
    if (report.job && has_colours)
      over_time.series.push_back(series_of(report.history, subjects[at], at, &Sample::ns_per_day));
  }
  return plot_grid({bar_chart(speed), bar_chart(thrift), bar_chart(energy), time_plot(over_time)});
}

}  // namespace

std::string comparison_page(const Comparison& comparison) {
  const auto& conclusions = comparison.conclusions;
  Markup body;
  for (std::size_t at = 1; at < conclusions.size(); ++at)
    body += {"<p class=\"lead\">{}</p>\n", prose(conclusions[at])};
  body += comparison_plots(comparison);
  body += table(comparison_table(comparison));
  body += asides(comparison.notes);
  for (std::size_t at = 0; at < comparison.names.size(); ++at)
    body += section("Findings: " + shortened(comparison.names[at], 200),
                    findings(comparison.reports[at].findings));
  const auto subject = "A comparison of " + count_of(comparison.reports.size(), "run");
  return document({subject, conclusions.at(0)}, body, comparison.reports.at(0).made);
}

}  // namespace gpuq::html
