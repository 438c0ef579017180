#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "md/log_scanner.h"
#include "support/files.h"

namespace gpuq::test {

// One of the logs in `data`.
inline std::string sample(const std::string& name) {
  return os::read_file(source_path("tests/report/data/" + name));
}

inline std::string replaced(std::string text, std::string_view old, std::string_view with) {
  const auto at = text.find(old);
  EXPECT_NE(at, std::string::npos) << old;
  return text.replace(at, old.size(), with);
}

inline std::string cut_at(const std::string& text, std::string_view marker) {
  EXPECT_NE(text.find(marker), std::string::npos) << marker;
  return text.substr(0, text.find(marker));
}

inline std::vector<md::RunLog> runs_in(std::string_view text, std::size_t piece = std::string::npos) {
  md::LogScanner scanner("run.log");
  for (; !text.empty(); text.remove_prefix(std::min(piece, text.size()))) scanner.feed(text.substr(0, piece));
  std::vector<md::RunLog> logs;
  for (const auto& run : scanner.runs()) logs.push_back(run.log);
  return logs;
}

// The pieces of a GROMACS log that was stopped at step 250,000 and appended to.
struct GromacsRestart {
  std::string first;
  std::string old_end;
  std::string restart;
};

inline GromacsRestart gromacs_restart() {
  const auto log = sample("gromacs-gpu.log");
  return {.first = cut_at(log, "           Step           Time\n         500000"),
          .old_end = log.substr(log.find("Core t (s)")),
          .restart =
              "Reading checkpoint file md.cpt\nstep: 250000\n"
              "Restarting from checkpoint, appending to previous log file.\n"
              ":-) GROMACS - gmx mdrun, 2024.2 (-:\nStarted mdrun on rank 0 Tue Mar  3 09:00:00 2020\n"};
}

// Amber on two GPUs that have no P2P.
inline std::string amber_without_p2p(int ranks) {
  std::string more;
  for (int rank = 2; rank < ranks; ++rank)
    more += "|  CUDA Device ID in use: " + std::to_string(rank % 2) + "\n";
  const auto text = replaced(sample("amber-two-gpus.out"), "support: ENABLED", "support: DISABLED");
  return replaced(text, "|---------------- GPU PEER", more + "|---------------- GPU PEER");
}

}  // namespace gpuq::test
