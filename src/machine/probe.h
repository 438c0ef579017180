#pragma once

// hwloc and NVML run in a process of their own, because a driver call can hang for good.

#include <optional>
#include <string>

#include "machine/machine.h"
#include "os/environment.h"
#include "os/fd.h"

namespace gpuq {

// The body of `gpuq probe`. For each line on standard input it writes a Snapshot as one line, until the
// input ends. First of all it writes a Machine with no GPUs, in case the driver never answers.
int serve_probe();

// A running `gpuq probe`, which ends when this does.
class Probe {
 public:
  Probe();
  Probe(const std::string& program, const os::Environment& environment);

  // Does nothing while an answer is still to come.
  void ask();

  // Readable when `receive` would not block.
  int fd() const { return channel_.get(); }

  // Reads once, and gives the answer when it is whole. Fails if the process has ended.
  std::optional<Snapshot> receive();

  // Asks and waits. If the driver does not answer in time, the machine has its cores, no GPUs and a
  // `driver_problem`, and the late answer can still be received.
  Snapshot ask_and_wait(Milliseconds patience);

  // Whether an answer is still to come.
  bool busy() const { return busy_; }

 private:
  os::Fd channel_;
  std::string received_;
  std::optional<Machine> without_gpus_;
  bool busy_ = false;
};

}  // namespace gpuq
