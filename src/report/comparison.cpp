#include "report/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "report/figures.h"
#include "report/shared_card.h"
#include "syntax/card_share.h"
#include "syntax/text.h"

namespace gpuq::report {
namespace {

std::optional<double> speed_of(const Report& report) {
  return report.verdict.ns_per_day;
}

// A run on CPUs got nothing from the cards that its job held.
std::optional<double> thrift_of(const Report& report) {
  return report.verdict.gpus_used == 0 ? std::nullopt : report.verdict.ns_per_gpu_hour;
}

std::optional<std::size_t> best_by(const std::vector<Report>& reports,
                                   std::optional<double> (*figure)(const Report&)) {
  const auto best = std::ranges::max_element(reports, {}, figure);
  return best != reports.end() && figure(*best) > 0.0 ? std::optional<std::size_t>(best - reports.begin())
                                                      : std::nullopt;
}

Words short_names(const std::vector<Report>& reports) {
  std::optional<std::string_view> shared;
  for (const auto& report : reports) {
    if (report.job) continue;
    const auto before = shared.value_or(report.subject);
    shared = {before.begin(), std::ranges::mismatch(before, report.subject).in1};
  }
  // A log beside jobs is known by its folder.
  const bool several = std::ranges::count_if(reports, [](const Report& each) { return !each.job; }) > 1;
  Words names;
  for (const auto& report : reports)
    names.push_back(report.subject.substr(several && !report.job ? shared->rfind('/') + 1 : 0));
  return names;
}

const std::string& name_in(const Comparison& comparison, const Report& report) {
  return comparison.names.at(&report - comparison.reports.data());
}

void conclude_on_speed(Comparison& comparison) {
  const auto& reports = comparison.reports;
  const auto& fastest = reports[*comparison.fastest];
  const auto* slowest = &fastest;
  for (const auto& report : reports) {
    if (report.verdict.ns_per_day > 0.0 && report.verdict.ns_per_day < slowest->verdict.ns_per_day)
      slowest = &report;
  }
  const double speed = *fastest.verdict.ns_per_day;
  if (slowest == &fastest)
    return comparison.conclusions.push_back(fmt::format("{} ran at {} ns/day, and none was faster.",
                                                        name_in(comparison, fastest), format_figure(speed)));
  comparison.conclusions.push_back(fmt::format("{} is fastest: {} ns/day, {} times the speed of {}.",
                                               name_in(comparison, fastest), format_figure(speed),
                                               format_figure(speed / *slowest->verdict.ns_per_day),
                                               name_in(comparison, *slowest)));
}

void conclude_on_cost(Comparison& comparison) {
  const auto& reports = comparison.reports;
  if (std::ranges::count_if(reports, [](const Report& each) { return thrift_of(each).has_value(); }) < 2)
    return;
  const auto& thriftiest = reports[*comparison.thriftiest];
  const auto& fastest = reports[*comparison.fastest];
  auto sentence =
      fmt::format("{} gets the most from a GPU: {} ns per GPU-hour.", name_in(comparison, thriftiest),
                  format_figure(*thriftiest.verdict.ns_per_gpu_hour));
  const int copies = fastest.verdict.gpus.value_or(0) / *thriftiest.verdict.gpus;
  if (copies > 1 && card_parts_of(thriftiest) == 0) {
    sentence +=
        fmt::format(" {} such runs side by side would give {} ns/day from the GPUs of {}.", copies,
                    format_figure(copies * *thriftiest.verdict.ns_per_day), name_in(comparison, fastest));
  }
  comparison.conclusions.push_back(sentence);
}

void note_differences(Comparison& comparison) {
  std::set<std::int64_t> sizes;
  std::set<std::string> time_steps;
  for (const auto& report : comparison.reports) {
    if (!report.verdict.ns_per_day)
      comparison.notes.push_back(name_in(comparison, report) + " has no speed to compare.");
    if (report.runs.empty()) continue;
    const auto& log = report.runs.back().run.log;
    if (log.atoms) sizes.insert(*log.atoms);
    if (log.time_step) time_steps.insert(format_figure(*log.time_step * 1000));
  }
  if (sizes.size() > 1) {
    comparison.notes.push_back(fmt::format("These are different systems, of {} to {} atoms.",
                                           format_count(*sizes.begin()), format_count(*sizes.rbegin())));
  }
  if (time_steps.size() > 1)
    comparison.notes.emplace_back("Their time steps differ, and ns/day grows with the time step.");
  if (std::ranges::any_of(comparison.reports, [](const Report& each) { return card_parts_of(each) > 0; }))
    comparison.notes.emplace_back("A job that shares a card runs faster the less its neighbours use it.");
  if (std::ranges::any_of(comparison.reports, &Report::simulated)) {
    comparison.notes.emplace_back("Simulated cards add no speed.");
  }
}

std::string hardware_cell(const Report& report) {
  const auto& verdict = report.verdict;
  if (!verdict.gpus) return "-";
  if (card_parts_of(report) > 0) return format_fraction(card_parts_of(report));
  return verdict.gpus_used && verdict.gpus_used < verdict.gpus
             ? fmt::format("{} of {}", *verdict.gpus_used, *verdict.gpus)
             : std::to_string(*verdict.gpus);
}

}  // namespace

Comparison compare(std::vector<Report> reports) {
  Comparison comparison{.fastest = best_by(reports, speed_of), .thriftiest = best_by(reports, thrift_of)};
  std::optional<double> base;
  for (const auto& report : reports) {
    const auto speed = report.verdict.ns_per_day;
    if (!base && speed > 0.0) base = speed;
    comparison.relative_speed.push_back(speed && base ? std::optional(*speed / *base) : std::nullopt);
  }
  comparison.names = short_names(reports);
  comparison.reports = std::move(reports);
  if (comparison.fastest) {
    conclude_on_speed(comparison);
  } else {
    comparison.conclusions.emplace_back("None of these has a speed yet.");
  }
  if (comparison.thriftiest) conclude_on_cost(comparison);
  note_differences(comparison);
  return comparison;
}

Table comparison_table(const Comparison& comparison) {
  const auto figure = [](std::optional<double> value) { return value ? format_figure(*value) : "-"; };
  Table table{.headings = {"Run", "Program", "GPUs", "ns/day", "Relative", "ns/GPU-hour", "First finding"}};
  for (std::size_t at = 0; at < comparison.reports.size(); ++at) {
    const auto& report = comparison.reports[at];
    const auto& verdict = report.verdict;
    const auto relative = comparison.relative_speed[at];
    table.rows.push_back(
        {comparison.names[at],
         verdict.engine.empty() ? "-" : program_of({.engine = verdict.engine, .version = verdict.version}),
         hardware_cell(report), figure(verdict.ns_per_day),
         relative ? fmt::format("{:.2f}x", *relative) : "-", figure(verdict.ns_per_gpu_hour),
         report.findings.empty() ? "none" : report.findings.front().tag});
  }
  return table;
}

}  // namespace gpuq::report
