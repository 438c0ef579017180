#pragma once

// How an MD program takes part in `--continue`. Each start of one in a job is a stage, and the job's script
// is run from its top in every segment, so a stage is come to again and again until the job ends.

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "md/launch_plan.h"

namespace gpuq::md {

// What gpuq keeps of a stage from one segment to the next. It is on disk before the program starts.
struct Stage {
  Path folder{};
  std::map<std::string, std::string> memo{};  // The resumer's own, such as the last step. A stored format.
  bool follows_own = false;                   // An earlier stage of this job had the same state file.
};

// What the files of a stage hold just now.
struct SavedState {
  std::int64_t steps = 0;  // That need not be run again, counted over all segments. Progress is a rise in it.
  bool complete = false;   // The stage is passed over from now on.
};

struct StageStart {
  Words command{};  // In place of the subject's. Empty if the stage turns out to be complete.
  Words notices{};  // For the job's output.
  bool runs_whole =
      false;  // It saves nothing on the way. It gets no signal, and begins again unless it ends well.
};

// Each function but `saved` refuses by `fail`, with the cause and the fix. That ends the whole job.
struct Resumer {
  std::string_view engine;

  // Makes it save its state and end. It goes once to each of the program's own processes. With zero, gpuq
  // waits for `saved` to rise, for as long as the lead allows, and then ends it.
  int stop_signal = 0;

  // The file that it saves its state in, by which the stage is known again though its other options change.
  Path (*state_file)(const Words& command, const Path& folder) = nullptr;

  // The first time that the job comes to the stage. Files that are there already are not this job's.
  StageStart (*begin)(const Subject& subject, Stage& stage) = nullptr;

  // Each later time, unless it is complete. It must refuse rather than start again over results. Ranks that
  // srun has started each call this or `begin`, at about the same time and with the same memo.
  StageStart (*resume)(const Subject& subject, Stage& stage) = nullptr;

  // Called by the supervisor too, perhaps while the program runs: it only reads files, and never fails.
  SavedState (*saved)(const Stage& stage) = nullptr;

  // Removes saved states that are no longer needed. The sampler calls it, if there is one, as the job runs.
  void (*tidy)(const Stage& stage) = nullptr;

  // The log of its latest start, for a program whose logs the script does not name.
  Path (*log)(const Stage& stage) = nullptr;
};

// Null for a program that gpuq cannot continue by itself.
const Resumer* resumer_of(std::string_view engine);

}  // namespace gpuq::md
