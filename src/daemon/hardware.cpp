#include "daemon/hardware.h"

#include "daemon/log.h"
#include "machine/description.h"
#include "os/error.h"

namespace gpuq::daemon {
namespace {

// Without persistence mode, the driver takes seconds to wake its cards.
constexpr Seconds first_look_patience{10};

// A probe keeps the driver loaded, which is in the way of whoever wants to update it.
constexpr Seconds probe_idle_life{60};

}  // namespace

Hardware::Hardware(const std::optional<std::string>& description) {
  if (description) {
    snapshot_.machine = read_description(*description);
    snapshot_.status.resize(machine().gpus.size());
  } else {
    accept(probe_.emplace().ask_and_wait(first_look_patience));
  }
}

void Hardware::look(Milliseconds patience) {
  if (machine().simulated() || (probe_ && probe_->busy())) return;
  try {
    if (!probe_) probe_.emplace();
    auto seen = probe_->ask_and_wait(patience);
    if (probe_->busy()) {
      doubt_ = "NVIDIA's driver has not answered yet";
    } else {
      accept(std::move(seen));
    }
  } catch (const Error& error) {
    give_up(error.what());
  }
}

void Hardware::watch(os::Poller& poller) {
  if (probe_ && !probe_->busy() && os::SteadyClock::now() >= probe_expires_) probe_.reset();
  if (!probe_) return;
  if (!probe_->busy()) poller.wake_by(probe_expires_);
  poller.on_readable(probe_->fd(), [this] {
    try {
      auto seen = probe_->receive();
      late_answer_ |= seen.has_value();
      if (seen) accept(std::move(*seen));
    } catch (const Error& error) {
      if (!probe_->busy() && doubt_.empty()) return probe_.reset();
      give_up(error.what());
    }
  });
}

void Hardware::accept(Snapshot seen) {
  // The cards are still there when the driver breaks, so jobs that need them should wait, not be refused.
  if (seen.machine.gpus.empty() && !machine().gpus.empty()) return give_up(seen.machine.driver_problem);
  snapshot_ = std::move(seen);
  doubt_.clear();
  probe_expires_ = os::SteadyClock::now() + (machine().gpus.empty() ? Seconds(0) : probe_idle_life);
}

void Hardware::give_up(std::string problem) {
  if (problem != doubt_) log("cannot check the GPUs: " + problem);
  doubt_ = std::move(problem);
  probe_.reset();
}

}  // namespace gpuq::daemon
