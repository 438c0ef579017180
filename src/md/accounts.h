#pragma once

// A run may tell of itself twice, in its log and on the screen, and each has facts that the other lacks.

#include <sys/types.h>

#include <vector>

#include "job/md_run.h"

namespace gpuq::md {

// What one file says of one run.
struct Account {
  Run run{};
  pid_t owner = 0;  // A process of the program that wrote it, if that was seen.
  bool on_screen = false;
  bool moved = false;        // The run goes on in another log.
  bool interleaved = false;  // Several programs wrote to that file at once.
  int first_look = 0;        // At which it was found.
  int last_look = 0;         // At which it last changed.
  Time written{};            // When its file had last been written, as it was found.
};

// One for each run, in the order in which they began.
std::vector<Run> reconcile(std::vector<Account> accounts);

// Adds what a screen or a status file says of the same run.
void supplement(RunLog& log, const RunLog& other);

}  // namespace gpuq::md
