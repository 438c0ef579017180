#include <algorithm>

#include "fuzz/target.h"
#include "md/log_scanner.h"
#include "report/html/pages.h"
#include "report/report_text.h"

namespace gpuq::fuzz {
namespace {

std::vector<md::RunLog> runs_when_fed(std::string_view text, std::size_t piece) {
  md::LogScanner scanner("log");
  for (std::size_t at = 0; at < text.size(); at += piece) scanner.feed(text.substr(at, piece));
  std::vector<md::RunLog> logs;
  for (auto& run : std::move(scanner).final_runs()) logs.push_back(std::move(run.log));
  return logs;
}

void engine_log(std::string_view text) {
  const auto logs = runs_when_fed(text, text.size());
  require(runs_when_fed(text, 61) == logs, "a log reads the same in pieces");
  if (logs.empty()) return;
  const auto report = report::report_on_log("log", logs, Time(Seconds(1'800'000'000)));
  require(report::report_text(report).find('\x1b') == std::string::npos, "a log cannot drive a terminal");
  require(html::report_page(report).find("<script") == std::string::npos, "a log cannot add to a page");
}

}  // namespace

Target md_log_target() {
  return {"md-log", {{"log", engine_log}}};
}

}  // namespace gpuq::fuzz
