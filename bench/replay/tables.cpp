#include "replay/tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "report/table_text.h"
#include "syntax/text.h"

namespace gpuq::replay {
namespace {

std::string in_hours(Hours time) {
  return fmt::format("{:.2f}", time.count());
}

std::string mean_of(const std::vector<Hours>& waits) {
  return in_hours(std::accumulate(waits.begin(), waits.end(), Hours()) / waits.size());
}

// The least wait that 95% of jobs do not exceed.
std::string p95_of(std::vector<Hours> waits) {
  std::ranges::sort(waits);
  return in_hours(waits[(waits.size() * 95 + 99) / 100 - 1]);
}

std::string share_of(int part, std::size_t whole) {
  return whole == 0 ? "-" : fmt::format("{:.1f}%", 100.0 * part / static_cast<double>(whole));
}

Words totals_row(const Result& result, int seeds) {
  std::vector<Hours> waits;
  std::size_t jobs = 0;
  int best_linked = 0;
  for (const auto& [gpus, size] : result.score.by_gpus) {
    waits.insert(waits.end(), size.waits.begin(), size.waits.end());
    if (gpus != 2 && gpus != 4) continue;
    jobs += size.waits.size();
    best_linked += size.best_linked;
  }
  return {std::string(result.contender),
          share_of(best_linked, jobs),
          mean_of(waits),
          p95_of(waits),
          fmt::format("{:.0f}", result.score.idle.count() / seeds),
          fmt::format("{:.0f}", result.score.stranded.count() / seeds)};
}

}  // namespace

std::string tables(const std::vector<Result>& results, int seeds) {
  report::Table totals{.headings = {"policy", "best-linked (2, 4 GPUs)", "mean wait h", "p95 wait h",
                                    "idle card-h", "stranded card-h"}};
  report::Table sizes{.headings = {"policy", "GPUs", "jobs", "best-linked", "mean wait h", "p95 wait h"}};
  for (const auto& result : results) {
    totals.rows.push_back(totals_row(result, seeds));
    for (const auto& [gpus, size] : result.score.by_gpus) {
      sizes.rows.push_back({std::string(result.contender), fmt::to_string(gpus),
                            fmt::to_string(size.waits.size()),
                            share_of(size.best_linked, gpus < 2 ? 0 : size.waits.size()), mean_of(size.waits),
                            p95_of(size.waits)});
    }
  }
  return report::table_text(totals) + "\n" + report::table_text(sizes);
}

}  // namespace gpuq::replay
