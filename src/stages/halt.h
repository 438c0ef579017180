#pragma once

// Stopping the programs of a continued job on one machine so that they leave their state behind, and so that
// the script around them does not take that for their end.

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "md/engine_processes.h"
#include "os/poller.h"
#include "stages/stage_book.h"

namespace gpuq::stages {

using ProcessList = std::function<std::vector<os::Process>()>;

struct HaltOrders {
  int own_signal = 0;          // That of `--continue-signal`. Zero where gpuq knows the programs.
  bool was_signalled = false;  // Somebody else has sent every process SIGTERM.
  os::Instant patience{};      // For what is only waited for: a stage that no signal makes save its state.
  os::Instant deadline{};      // For a program that has had its signal.
};

class Halt {
 public:
  Halt(StageBook book, ProcessList processes, HaltOrders orders);

  // Holds the script still, and signals each program once it is ready for that. Call it until it gives false.
  bool has_more_to_wait_for();

  // Kills the programs that are left, and what was held: even a trap could go on to the script's next line.
  void finish();

 private:
  struct Program {
    os::ProcessId process;
    int signal = 0;
  };

  std::vector<Program> md_programs(const std::vector<os::Process>& all);
  std::vector<Program> own_programs(const std::vector<os::Process>& all);
  void hold_script(const std::vector<os::Process>& all, const std::vector<Program>& programs);
  bool awaits_saving();

  StageBook book_;
  ProcessList processes_;
  HaltOrders orders_;
  std::optional<std::vector<Program>> chosen_;  // By a signal of the user's own.
  std::set<os::ProcessId> held_;
  std::set<os::ProcessId> programs_;
  std::set<os::ProcessId> signalled_;
  std::map<std::string, std::int64_t> steps_before_;  // Of stages that save when they choose.
};

// Marks the book if one of these is an MD program that no stage knows of, and gives the cause.
std::optional<std::string> look_for_stray(const StageBook& book, const std::vector<md::Invocation>& running,
                                          bool is_halting);

}  // namespace gpuq::stages
