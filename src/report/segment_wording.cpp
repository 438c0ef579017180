#include "report/segment_wording.h"

#include <fmt/core.h>

#include "report/figures.h"
#include "syntax/amounts.h"

namespace gpuq::report {
namespace {

std::string figure_cell(std::optional<double> figure) {
  return figure ? format_figure(*figure) : "-";
}

std::string steps_cell(const Segment& segment) {
  if (!segment.to_step) return "-";
  const auto from = segment.from_step ? format_count(*segment.from_step) + ' ' : "";
  return fmt::format("{}to {}", from, format_count(*segment.to_step));
}

}  // namespace

std::string number_of(const Segment& segment) {
  if (segment.count == 1) return std::to_string(segment.number);
  return fmt::format("{}-{}", segment.number, segment.number + segment.count - 1);
}

std::vector<Fact> segment_facts(const WholeRun& whole) {
  std::vector<Fact> facts{{"Segments", std::to_string(whole.count),
                           format_duration(whole.waited) + " spent waiting between them"}};
  if (whole.lost_ns > 0.0) {
    facts.push_back({"Redone", format_figure(*whole.lost_ns) + " ns",
                     format_share(*whole.lost_ns / (*whole.lost_ns + whole.simulated_ns.value_or(0))) +
                         " of the work, lost after checkpoints"});
  }
  return facts;
}

Table segment_table(const WholeRun& whole) {
  Table table{.headings = {"Segment", "Started", "Waited", "Ran", "Steps", "ns", "Lost ns", "Done", "ns/day",
                           "Ending"}};
  for (const auto& segment : whole.segments) {
    table.rows.push_back({number_of(segment), segment.count == 1 ? format_time(segment.started) : "-",
                          segment.waited ? format_duration(*segment.waited) : "-",
                          format_duration(segment.ran), steps_cell(segment),
                          figure_cell(segment.simulated_ns), figure_cell(segment.lost_ns),
                          segment.progress ? format_share(*segment.progress) : "-",
                          figure_cell(segment.ns_per_day), std::string(ending_of(segment))});
  }
  return table;
}

}  // namespace gpuq::report
