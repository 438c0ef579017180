#include "cli/commands.h"
#include "cli/usage.h"
#include "mps/keeper.h"
#include "syntax/amounts.h"

namespace gpuq::cli {

int keep_mps(const Words& words) {
  constexpr Usage usage{
      .synopsis = "keep-mps [OPTION...] FOLDER",
      .about = "Keeps an MPS daemon in a new FOLDER, for a job or a farm, until standard input ends.",
      .examples = "ps -fC gpuq-mps",
  };
  mps::KeeperOrders orders;
  const Options options{
      {"errors", 0, "FILE", "add news of the daemon's death to this file",
       [&](const std::string& value) { orders.errors = value; }},
      {"patience", 0, "SECONDS", "the longest to wait for the daemon",
       [&](const std::string& value) { orders.patience = Seconds(parse_count(value, 1)); }},
  };
  const auto folders = parse_arguments(usage, options, words);
  if (folders.size() != 1) fail_usage(usage, "keep-mps is for gpuq to run");
  orders.folder = folders[0];
  mps::keep_daemon(orders);
  return 0;
}

}  // namespace gpuq::cli
