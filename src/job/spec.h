#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "job/dependency.h"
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
  bool make_folder = false;  // If its folder is missing when the job starts.

  bool operator==(const OutputFile&) const = default;
};

// The values are stored, so new ones go last.
enum class SignalTarget { Steps, Shell, Everything };

struct JobSignal {
  int number = 0;
  SignalTarget target = SignalTarget::Steps;

  bool operator==(const JobSignal&) const = default;
};

// A signal that tells a job to save its work before its time is up.
struct TimeWarning {
  JobSignal signal{};
  Seconds lead{};

  bool operator==(const TimeWarning&) const = default;
};

// How a job is carried across time limits, requeues and reboots.
struct Continuation {
  int signal = 0;  // What makes its program save its state and stop. Zero where gpuq knows the program.
  std::optional<Seconds> lead{};  // How long before the time limit it is stopped.
  std::string resume{};           // A shell command for the runs after the first. Empty to run the job again.
  std::string checkpoint{};       // The file in which such a program saves its state.

  bool operator==(const Continuation&) const = default;
};

// When a job that has run may run again. The values are stored, so new ones go last.
enum class Rerun { OnRequest, Never, IfInterrupted };

struct MailWishes {
  std::string address{};  // Empty for the user's own name.
  bool begin = false;
  bool end = false;   // However it ends.
  bool fail = false;  // In any way.
  bool timeout = false;
  bool requeue = false;
  bool each_task = false;  // Otherwise an array counts as one job.

  bool operator==(const MailWishes&) const = default;
};

// What a job asks of a cluster. Its Request is then for each of its nodes.
struct ClusterRequest {
  int nodes = 1;
  std::optional<int> tasks{};        // On all nodes together: Slurm's tasks, or LSF's slots.
  bool may_spread = false;           // If no one node is large enough, its tasks may share out the Request.
  bool one_thread_per_core = false;  // Each of the Request's CPUs is to be a whole core.
  std::vector<std::string> hosts{};  // It may run only on these; empty for any.
  std::vector<std::string> excluded_hosts{};
  std::vector<std::string> features{};  // That each node must have, where the cluster knows of them.
  // For sbatch as they are, one word each: "--qos=long". They replace what gpuq would say on the same matter.
  std::vector<std::string> slurm_options{};

  bool operator==(const ClusterRequest&) const = default;
};

// A job as the queue sees it, the same whichever dialect it was written in.
struct JobSpec {
  std::string name{};
  std::string dialect{};  // "gpuq", "slurm" or "lsf". Only ever shown.
  std::string queue{};    // With commas between, any of several; empty for the default. One, once admitted.
  std::string command{};  // The script's path or the command line, cut to a label's size. Only ever shown.
  std::string folder{};   // Absolute.
  OutputFile output{};
  std::optional<OutputFile> errors{};  // Joins the output if absent.
  Request request{};
  ClusterRequest cluster{};
  std::optional<Seconds> time_limit{};
  Seconds time_grace{};  // How long its stop signals let it outlast that limit, before `kill_wait` begins.
  std::optional<Bytes> memory_limit{};
  std::optional<TimeWarning> time_warning{};
  std::optional<std::string> input{};  // A pattern, like the output's.

  // A pattern for an absolute path. If there is one, that folder is made when the job starts, and is its
  // `folder`.
  std::string own_folder{};

  std::optional<Time> not_before{};
  Dependencies dependencies{};
  bool cancel_if_hopeless = false;      // Otherwise it stays, since a rerun of the other job may yet help.
  std::optional<int> array_throttle{};  // The most tasks that run at once.
  Rerun rerun = Rerun::OnRequest;
  std::optional<Continuation> continuation{};
  bool mps = false;  // Its processes share its cards through an MPS daemon of its own.
  int nice = 0;      // Points that it gives up.
  std::optional<MailWishes> mail{};

  // For an interactive job, a socket on which its command listens. The job is cancelled once nobody does.
  std::string tether{};

  // What a dialect wants to show again later, such as an account. The queue only keeps them.
  std::map<std::string, std::string> labels{};

  bool operator==(const JobSpec&) const = default;
};

// A signal that asks a job to end, and how long the job then has before it is asked again.
struct StopSignal {
  int number = 0;
  Seconds grace{};

  bool operator==(const StopSignal&) const = default;
};

// Text about how a job went, added to its output file once its processes have ended.
struct ClosingReport {
  struct Passage {
    std::string pattern{};
    std::vector<std::string> states{};  // The names of the final states for which it is meant; empty for all.

    bool operator==(const Passage&) const = default;
  };

  std::vector<Passage> passages{};
  bool by_mail = false;  // It goes into the mail about the job's end instead.

  bool operator==(const ClosingReport&) const = default;
};

// What it takes to start the job. It is large and private, so it stays on disk until then.
struct Payload {
  std::string script{};  // Run from a copy, under its `#!` line or else /bin/sh. Empty for a command.
  std::vector<std::string> arguments{};  // The script's arguments, or the whole command.
  std::map<std::string, std::string> environment{};
  std::map<std::string, std::string>
      variables{};  // The dialect's own, as patterns. They win; an empty one is unset.
  // Patterns for the line that tells the job's error file why gpuq is ending it, under "cancelled", "timeout"
  // or "requeued". Without one, gpuq uses its own words.
  std::map<std::string, std::string> farewells{};
  unsigned umask = 022;
  std::map<std::string, std::uint64_t> soft_limits{};  // The submitter's `ulimit` settings, by name.
  std::map<std::string, std::uint64_t> hard_limits{};  // In a shared queue, as its daemon found them.
  // What the job gets before SIGTERM when gpuq ends it, under the name of the state that it is to end in.
  std::map<std::string, std::vector<StopSignal>> stop_signals{};
  ClosingReport closing_report{};
  std::map<std::string, std::string> files{};  // Patterns, by name, for files to put beside its script.

  bool operator==(const Payload&) const = default;
};

struct Submission {
  JobSpec spec{};
  Payload payload{};
  bool hold = false;
  std::optional<Indices> array{};
  bool trial = false;  // Only find out whether it would be accepted.
};

}  // namespace gpuq
