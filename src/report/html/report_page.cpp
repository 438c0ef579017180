#include <fmt/format.h>

#include "report/figures.h"
#include "report/html/pages.h"
#include "report/html/parts.h"
#include "report/html/plots.h"
#include "report/segment_wording.h"
#include "syntax/amounts.h"

namespace gpuq::html {
namespace {

using report::Report;

constexpr std::size_t most_bars = 12;

std::optional<double> in_units(std::optional<double> value, double unit) {
  return value ? std::optional(*value / unit) : std::nullopt;
}

std::optional<double> in_gibibytes(std::optional<Bytes> size) {
  return in_units(size, gibibyte);
}

Markup card_plot(const Report& report, Plot plot,
                 const std::function<std::optional<double>(const CardSample&)>& figure) {
  for (std::size_t at = 0; at < report.cards.size(); ++at) {
    plot.series.push_back(
        series_of(report.history, fmt::format("GPU {}", report.cards[at].gpu), at, [&](const Sample& sample) {
          return at < sample.cards.size() ? figure(sample.cards[at]) : std::nullopt;
        }));
  }
  return time_plot(plot);
}

Markup cpu_plot(const Report& report, const Allocation& given) {
  const auto cpus = given.allowed_cpus.size();
  return time_plot({.title = "CPU use",
                    .unit = "CPUs",
                    .series = {series_of(report.history, "busy", 0, &Sample::busy_cores),
                               series_of(report.history, "waiting for a CPU", 1, &Sample::waiting_cores)},
                    .least_top = 1,
                    .mark = Plot::Mark{static_cast<double>(cpus), fmt::format("{} allowed", cpus)}});
}

Markup memory_plot(const Report& report, const Allocation& given) {
  const bool is_large =
      std::ranges::any_of(report.history.samples, [](const auto& at) { return at.memory > gibibyte; });
  const auto unit = static_cast<double>(is_large ? gibibyte : mebibyte);
  Plot plot{"Memory",
            is_large ? "GiB" : "MiB",
            {series_of(report.history, "", 3, [&](const Sample& at) { return in_units(at.memory, unit); })}};
  if (given.memory > 0) plot.mark = {*in_units(given.memory, unit), format_size(given.memory) + " reserved"};
  return time_plot(plot);
}

Markup plots_over_time(const Report& report) {
  if (!report.job || !report.job->allocation) return {};
  const auto& history = report.history;
  const auto& given = *report.job->allocation;
  const auto slopes = Plot::Shape::Slopes;
  const auto percent_done = [](const Sample& at) { return in_units(at.progress, 0.01); };
  const auto percent_suspended = [&](const Sample& at) {
    return history.suspended_time > Seconds(0) ? std::optional(100 * at.suspended) : std::nullopt;
  };
  return plot_grid({
      time_plot({"Speed", "ns/day", {series_of(history, "", 2, &Sample::ns_per_day)}, slopes}),
      card_plot(report, {.title = "GPU utilisation", .unit = "%", .least_top = 100},
                &CardSample::utilisation),
      cpu_plot(report, given),
      time_plot({"Progress", "%", {series_of(history, "", 2, percent_done)}, slopes, 100}),
      memory_plot(report, given),
      card_plot(report, {"GPU memory", "GiB"}, [](const CardSample& at) { return in_gibibytes(at.memory); }),
      card_plot(report, {"GPU power", "W"}, &CardSample::power),
      card_plot(report, {"GPU temperature", "°C"}, &CardSample::temperature),
      time_plot({"Suspended",
                 "% of the time",
                 {series_of(history, "", 1, percent_suspended)},
                 Plot::Shape::Steps,
                 100}),
  });
}

// Of the latest runs: the steps that each did, among those of its whole simulation, and how fast.
Markup run_charts(const Report& report) {
  BarChart steps{.title = "Steps done", .least_top = 1};
  BarChart speeds{"Speed", "ns/day"};
  for (auto at = report.runs.size() - std::min(report.runs.size(), most_bars); at < report.runs.size();
       ++at) {
    const auto& run = report.runs[at].run;
    const auto& log = run.log;
    const auto label = fmt::format("Run {}", at + 1);
    speeds.bars.push_back(bar_of(label, ns_per_day(run), 2));
    auto& bar = steps.bars.emplace_back(Bar{label, "–"});
    const auto done = progress(run);
    if (!done || !log.step || log.last_step <= log.first_step) continue;
    const auto count = [&](std::int64_t step) { return static_cast<double>(step - log.first_step); };
    const double all = count(*log.last_step);
    bar.text = fmt::format("{} of {}", report::format_figure(*done * all), report::format_figure(all));
    bar.parts = {{std::clamp(count(log.resumed_step) / all, 0.0, *done), *done, 0}};
  }
  // A job's only run is in the plots over time already.
  if (report.runs.size() < 2 && !report.history.samples.empty()) return {};
  return plot_grid({bar_chart(steps), report.runs.size() > 1 ? bar_chart(speeds) : Markup()});
}

// Of the latest segments: the stretch of the whole run that each did, and how fast.
Markup segment_section(const report::WholeRun& whole) {
  BarChart stretches{.title = "Progress", .unit = "of the whole run", .least_top = 1};
  BarChart speeds{"Speed", "ns/day"};
  const auto& segments = whole.segments;
  for (auto at = segments.size() - std::min(segments.size(), most_bars); at < segments.size(); ++at) {
    const auto label = "Segment " + number_of(segments[at]);
    speeds.bars.push_back(bar_of(label, segments[at].ns_per_day, 2));
    auto& bar = stretches.bars.emplace_back(Bar{label, "–"});
    const auto done = segments[at].progress;
    if (!done) continue;
    const double before = at > 0 ? segments[at - 1].progress.value_or(0) : 0;
    bar.text = report::format_share(*done);
    bar.parts = {{before <= *done ? before : 0, *done, 0}};
  }
  auto content = plot_grid({bar_chart(stretches), bar_chart(speeds)});
  content += table(segment_table(whole));
  return section("Segments", content);
}

Markup thread_chart(const JobHistory& history) {
  std::vector<std::pair<Milliseconds, Bar>> threads;
  for (const auto& process : history.processes) {
    const auto life = process.last_seen - process.started;
    if (life < Seconds(1)) continue;
    const auto share = [&](Milliseconds time) {
      return std::min(std::chrono::duration<double>(time) / life, 1.0);
    };
    for (const auto& thread : process.threads) {
      const double busy = share(thread.cpu_time);
      Bar bar{fmt::format("{} {}", thread.name, thread.id), report::format_share(busy), {{0, busy, 0}}};
      if (thread.wait_time) bar.parts.push_back({busy, share(thread.cpu_time + *thread.wait_time), 1});
      threads.emplace_back(thread.cpu_time, std::move(bar));
    }
  }
  std::ranges::sort(threads, std::greater(), [](const auto& thread) { return thread.first; });
  BarChart chart{
      "Busiest threads", "share of their process's life", {}, 1, {{"busy", 0}, {"waiting for a CPU", 1}}};
  for (std::size_t at = 0; at < std::min(threads.size(), most_bars); ++at)
    chart.bars.push_back(threads[at].second);
  return bar_chart(chart);
}

}  // namespace

std::string report_page(const Report& report) {
  const bool is_well = report.verdict.finished || (report.job && !is_finished(report.job->state));
  auto body = tiles(facts(report));
  body += asides(report.notes);
  body += section("Findings",
                  report.findings.empty()
                      ? Markup("<article class=\"{}\">No findings.</article>\n", is_well ? "good" : "note")
                      : findings(report.findings));
  if (report.whole) body += segment_section(*report.whole);
  body += section(report.whole ? "The latest segment" : "Since the job started", plots_over_time(report));
  auto runs = run_charts(report);
  runs += table(run_table(report));
  body += section("MD runs", runs);
  body += section(report.simulated ? "Cards (simulated)" : "Cards", table(card_table(report)));
  body += section("Threads", thread_chart(report.history));
  return document({report.subject, headline(report)}, body, report.made);
}

}  // namespace gpuq::html
