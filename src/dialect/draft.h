#pragma once

// The steps of translation that are the same in every dialect.

#include <functional>
#include <string>
#include <string_view>

#include "dialect/script.h"
#include "job/spec.h"
#include "syntax/job_options.h"

namespace gpuq {

class Backend;

// What the user should know about how their words were read.
struct Remarks {
  Words notices{};
  bool repaired = false;     // Pasted punctuation was read as plain.
  bool for_cluster = false;  // The job goes to a real Slurm, where more options have an effect.

  // Says each thing once.
  void notice(std::string text);
};

// A translated job that has not yet been submitted.
struct Draft {
  Submission submission{};
  Words notices{};
  Words warnings{};
  // For a job of several nodes: why it cannot run, and the fix. Its request is for one of the nodes.
  std::string too_wide{};
  std::optional<int> threads_per_core{};  // If the job is to leave its cores' other threads idle.
  std::optional<Bytes> memory_per_cpu{};  // If it is to have this for every thread of the cores it gets.
  bool wait = false;                      // The submitting command stays until the job ends.
  // Completes or refuses what takes the queue to judge, such as a dependency on a job's name.
  std::function<void(Submission&, Backend&)> settle{};
};

// What a dialect is asked to translate.
struct Source {
  Script script{};
  Words arguments{};
  JobOptions overrides{};  // From the command line of `gpuq submit`.
  Remarks remarks{};
};

// A draft that runs the script. It is named after the file, or else `fallback_name`.
Draft draft_for(const Source& source, std::string_view dialect, std::string_view fallback_name);

// What the script's #GPUQ lines say.
JobOptions read_gpuq_lines(const Script& script, Remarks& remarks);

// Notes any directives that are meant for other schedulers than the one with this marker.
void notice_unread_directives(const Script& script, std::string_view marker_read, Remarks& remarks);

// Applies the final options, and adds the remarks and warnings.
void finish_draft(Draft& draft, const JobOptions& options, const Source& source);

// Text cut to the size of a label.
std::string as_label(std::string_view text);

}  // namespace gpuq
