#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "job/request.h"
#include "job/units.h"

namespace gpuq {

// Limits on what may be submitted, far above what real jobs bring.
inline constexpr Bytes max_script_size = 4 * mebibyte;
inline constexpr Bytes max_environment_size = 2 * mebibyte;  // With the arguments, as for exec.
inline constexpr Bytes max_label_size = 4096;                // A name, a queue or a path.

struct OutputFile {
  std::string pattern{};  // A path from the job's folder, as a pattern: see job/pattern.h.
  bool append = false;

  bool operator==(const OutputFile&) const = default;
};

// A job as the queue sees it, the same whichever dialect it was written in.
struct JobSpec {
  std::string name{};
  std::string dialect{};  // "gpuq", "slurm" or "lsf". Only ever shown.
  std::string queue{};    // As the user named it; may be empty.
  std::string command{};  // The script's path or the command line, cut to a label's size. Only ever shown.
  std::string folder{};   // Absolute.
  OutputFile output{};
  std::optional<OutputFile> errors{};  // Joins the output if absent.
  Request request{};
  std::optional<Seconds> time_limit{};
  std::optional<Bytes> memory_limit{};

  bool operator==(const JobSpec&) const = default;
};

// What it takes to start the job. It is large and private, so it stays on disk until then.
struct Payload {
  std::string script{};  // Run from a copy, under its `#!` line or else /bin/sh. Empty for a command.
  std::vector<std::string> arguments{};  // The script's arguments, or the whole command.
  std::map<std::string, std::string> environment{};
  std::map<std::string, std::string> variables{};  // The dialect's own, as patterns. They win.
  unsigned umask = 022;
  std::map<std::string, std::uint64_t> soft_limits{};  // The submitter's `ulimit` settings, by name.

  bool operator==(const Payload&) const = default;
};

struct Submission {
  JobSpec spec{};
  Payload payload{};
  bool hold = false;
};

}  // namespace gpuq
