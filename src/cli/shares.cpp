#include <fmt/format.h>

#include <cstdint>

#include "backend/backend.h"
#include "cli/commands.h"
#include "cli/json_output.h"
#include "cli/usage.h"
#include "syntax/amounts.h"
#include "syntax/card_share.h"
#include "syntax/table.h"

namespace gpuq::cli {
namespace {

std::string out_of(int taken, std::optional<int> limit) {
  return limit ? fmt::format("{} of {}", taken, *limit) : fmt::to_string(taken);
}

std::string gpus_out_of(const UserShare& share) {
  const auto taken = format_fraction((std::int64_t{share.gpus} * parts_of_a_card) + share.card_parts);
  return share.limits.gpus ? fmt::format("{} of {}", taken, *share.limits.gpus) : taken;
}

void print_shares(const Shares& shares) {
  std::vector<Row> rows;
  for (const auto& share : shares.users) {
    const auto& limits = share.limits;
    rows.push_back({share.user, fmt::format("{:.1f}", share.gpu_hours),
                    share.points < 0.05 ? "0.0" : fmt::format("{:.1f}", -share.points), gpus_out_of(share),
                    out_of(share.cores, limits.cores), out_of(share.running_jobs, limits.running_jobs),
                    out_of(share.waiting_jobs, limits.waiting_jobs)});
  }
  if (rows.empty()) fmt::print("Nobody has used this queue lately.\n");
  if (!rows.empty())
    fmt::print("{}",
               format_table({"USER", "GPU-HOURS", "POINTS", "GPUS", "CORES", "RUNNING", "WAITING"}, rows));
  fmt::print("A GPU-hour costs {}, and half as much after {}. An hour of waiting gains one.\n",
             count_of(shares.rules.weight, "point"), format_duration(shares.rules.half_life));
}

void print_shares_json(const Shares& shares) {
  auto users = Json::array();
  for (const auto& share : shares.users) {
    const auto& limits = share.limits;
    users.push_back({{"user", share.user},
                     {"gpu_hours", share.gpu_hours},
                     {"points", 0 - share.points},
                     {"gpus", share.gpus},
                     {"gpu_share", share_as_ratio(share.card_parts)},
                     {"cores", share.cores},
                     {"running_jobs", share.running_jobs},
                     {"waiting_jobs", share.waiting_jobs},
                     {"limits",
                      {{"gpus", limits.gpus},
                       {"cores", limits.cores},
                       {"running_jobs", limits.running_jobs},
                       {"waiting_jobs", limits.waiting_jobs}}}});
  }
  print_json(
      {{"half_life_seconds", shares.rules.half_life}, {"weight", shares.rules.weight}, {"users", users}});
}

}  // namespace

int shares(const Words& words) {
  constexpr Usage usage{
      .synopsis = "shares [--json]",
      .about =
          "Lists each user's recent GPU time, what it costs their jobs in rank, "
          "and how much of their limits\n"
          "they have taken. Whoever has had least comes first, here and in the queue.",
      .examples = "gpuq shares",
  };
  bool json = false;
  if (!parse_arguments(usage, {json_flag(json)}, words).empty())
    fail_usage(usage, "shares takes no arguments");
  (json ? print_shares_json : print_shares)(open_backend()->shares());
  return 0;
}

}  // namespace gpuq::cli
