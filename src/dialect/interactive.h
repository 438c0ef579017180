#pragma once

// The client of an interactive job, the same in every dialect. See step/tether.h.

#include <functional>

#include "backend/backend.h"
#include "step/tether.h"
#include "step/user_signals.h"

namespace gpuq {

enum class Terminal {
  None,
  ForCommand,  // The job's command controls a terminal of its own.
  ForStep,     // It leaves that to a task that it starts.
};

class InteractiveJob {
 public:
  struct Hooks {
    std::function<void(const JobRecord&)> waiting;  // At first, and whenever the reason is another.
    std::function<void(const JobRecord&)> started;
  };

  // Makes the submission's command run on this process's streams, and end when this process does.
  InteractiveJob(Submission& submission, Terminal terminal);

  // Stays with the job, once it is submitted, until it has finished. It is cancelled if it has not started
  // within `patience`.
  JobRecord see_through(Backend& backend, JobId id, const Hooks& hooks, std::optional<Seconds> patience);

  bool has_started() const { return tether_.job_has_called() || remote_; }
  bool ran_out_of_patience() const { return ran_out_of_patience_; }

 private:
  // Each is false if the job is to be cancelled.
  bool await_start(Backend& backend, JobId id, const Hooks& hooks, std::optional<Seconds> patience);
  bool accompany_remote();

  std::optional<step::UserSignals> signals_{std::in_place};
  step::Tether tether_;
  std::optional<JobRecord> remote_;  // Once it waits for this command on a cluster's node.
  bool terminal_;
  bool ran_out_of_patience_ = false;
};

// The part of such a client that runs on the job's node, if that is another: see node/console_step.h.
void lend_console(const Path& tether_folder, bool terminal);

// A command line that runs one of gpuq's commands, from this very binary.
Words own_command(std::string_view name, const Words& words);

// The exit status of the job's command, or a failure if the job was cut short and that says otherwise.
int command_status(const Outcome& outcome);

}  // namespace gpuq
