#include "cli/report_json.h"

#include "cli/json_output.h"
#include "cli/segment_output.h"

namespace gpuq::cli {
namespace {

template <typename Item>
Json list_json(const std::vector<Item>& items, Json (*each)(const Item&)) {
  auto list = Json::array();
  for (const auto& item : items) list.push_back(each(item));
  return list;
}

Json quote_json(const md::Quote& quote) {
  return {{"file", quote.file}, {"line", quote.line > 0 ? Json(quote.line) : Json()}, {"text", quote.text}};
}

Json finding_json(const report::Finding& finding) {
  return {{"tag", finding.tag},
          {"severity", name_of(finding.severity)},
          {"title", finding.title},
          {"evidence", finding.evidence},
          {"quotes", list_json(finding.quotes, quote_json)},
          {"fix", finding.fix}};
}

Json reported_card_json(const report::Card& card) {
  return {{"gpu", card.gpu},
          {"uuid", card.uuid},
          {"model", text_or_null(card.model)},
          {"utilisation_percent", card.utilisation},
          {"peak_memory_bytes", card.peak_memory},
          {"peak_temperature_celsius", card.peak_temperature},
          {"energy_joules", card.energy}};
}

Json reported_run_json(const report::RunReport& each) {
  const auto& run = each.run;
  const auto& log = run.log;
  return {{"engine", log.engine},
          {"version", text_or_null(log.version)},
          {"log", text_or_null(log.file)},
          {"running", run.running},
          {"ending", name_of(log.ending)},
          {"minimisation", log.minimisation},
          {"ns_per_day", md::ns_per_day(run)},
          {"progress", md::progress(run)},
          {"step", log.step},
          {"last_step", log.last_step},
          {"time_step_ps", log.time_step},
          {"simulated_ns", md::simulated_ns(run)},
          {"atoms", log.atoms},
          {"ranks", log.ranks},
          {"threads_per_rank", log.threads},
          {"gpus_used", log.gpus_used},
          {"gpu_model", text_or_null(log.gpu_model)},
          {"devices", log.devices},
          {"gpus", each.gpus},
          {"p2p", log.p2p}};
}

Json whole_run_json(const report::WholeRun& whole) {
  auto json = segment_totals_json(whole);
  json["lost_ns"] = whole.lost_ns;
  json["list"] = list_json(whole.segments, segment_json);
  return json;
}

Json report_json(const report::Report& report) {
  const auto& verdict = report.verdict;
  return {{"subject", report.subject},
          {"job", report.job ? Json(label_of(*report.job)) : Json()},
          {"state", report.job ? Json(name_of(report.job->state)) : Json()},
          {"headline", headline(report)},
          {"engine", text_or_null(verdict.engine)},
          {"version", text_or_null(verdict.version)},
          {"finished", verdict.finished},
          {"ending", verdict.ending ? Json(name_of(*verdict.ending)) : Json()},
          {"ns_per_day", verdict.ns_per_day},
          {"progress", verdict.progress},
          {"simulated_ns", verdict.simulated_ns},
          {"run_seconds", seconds_or_null(verdict.elapsed)},
          {"seconds_left", seconds_or_null(verdict.time_left)},
          {"expected_finish", timestamp_or_null(verdict.expected_finish)},
          {"deadline", timestamp_or_null(verdict.deadline)},
          {"gpus_used", verdict.gpus_used},
          {"gpu_hours", verdict.gpu_hours},
          {"ns_per_gpu_hour", verdict.ns_per_gpu_hour},
          {"energy_joules", verdict.energy},
          {"simulated_gpus", report.simulated},
          {"segments", report.whole ? whole_run_json(*report.whole) : Json()},
          {"findings", list_json(report.findings, finding_json)},
          {"runs", list_json(report.runs, reported_run_json)},
          {"cards", list_json(report.cards, reported_card_json)},
          {"notes", report.notes}};
}

}  // namespace

void print_report_json(const report::Report& report) {
  print_json(report_json(report));
}

void print_comparison_json(const report::Comparison& comparison) {
  auto reports = list_json(comparison.reports, report_json);
  for (std::size_t at = 0; at < reports.size(); ++at)
    reports[at]["relative_speed"] = comparison.relative_speed[at];
  print_json({{"reports", reports},
              {"fastest", comparison.fastest},
              {"most_per_gpu_hour", comparison.thriftiest},
              {"conclusions", comparison.conclusions},
              {"notes", comparison.notes}});
}

}  // namespace gpuq::cli
