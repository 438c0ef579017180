#pragma once

// One probe for all of a queue's running jobs, so that the driver is asked once however many there are. The
// first that needs it starts it, and it ends when the last has gone. A lock that it holds until then keeps a
// second from being started behind one that hangs.

#include <optional>
#include <string>
#include <vector>

#include "machine/machine.h"
#include "os/file.h"

namespace gpuq {

struct CardReading {
  int gpu = 0;
  std::string uuid{};
  GpuStatus status{};
};

// The body of `gpuq probe --shared`. Its standard input is the listening socket.
int serve_shared_probe();

class SharedProbe {
 public:
  explicit SharedProbe(Path socket) : socket_(std::move(socket)) {}

  // Every card, or none if the driver is slow to answer or `interruption` becomes readable. Unless the caller
  // `needs` the probe, it is neither started nor kept alive.
  std::vector<CardReading> read(bool needs, int interruption);

 private:
  bool ask(bool may_start);
  std::optional<std::vector<CardReading>> await_answer(Milliseconds patience, int interruption);
  void start();
  void hang_up();

  Path socket_;
  os::Fd connection_;
  std::string received_;
  bool asked_ = false;
};

std::string encode_readings(const Snapshot& snapshot);

}  // namespace gpuq
