#include "daemon/hardware.h"

#include <algorithm>

#include "daemon/log.h"
#include "machine/description.h"
#include "os/error.h"

namespace gpuq::daemon {
namespace {

// Without persistence mode, the driver takes seconds to wake its cards.
constexpr Seconds first_look_patience{10};

// A probe keeps the driver loaded, which is in the way of whoever wants to update it.
constexpr Seconds probe_idle_life{60};

constexpr const char* driver_is_silent = "NVIDIA's driver has not answered yet";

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
  ask();
  if (!is_asking()) return;
  try {
    const auto left = std::chrono::ceil<Milliseconds>(asked_ + patience - os::SteadyClock::now());
    auto seen = probe_->ask_and_wait(std::max(left, Milliseconds(0)));
    if (probe_->busy()) {
      doubt_ = driver_is_silent;
    } else {
      accept(std::move(seen));
    }
  } catch (const Error& error) {
    give_up(error.what());
  }
}

bool Hardware::has_looked_since(os::Instant moment) {
  if (asked_ < moment) ask();
  return !is_asking() || is_overdue_;
}

void Hardware::ask() {
  if (machine().simulated() || is_asking()) return;
  asked_ = os::SteadyClock::now();
  is_overdue_ = false;
  try {
    if (!probe_) probe_.emplace();
    probe_->ask();
  } catch (const Error& error) {
    give_up(error.what());
  }
}

void Hardware::watch(os::Poller& poller) {
  if (probe_ && !probe_->busy() && os::SteadyClock::now() >= probe_expires_) probe_.reset();
  if (!probe_) return;
  if (!probe_->busy()) poller.wake_by(probe_expires_);
  if (probe_->busy() && !is_overdue_) {
    poller.wake_by(asked_ + inspect_patience);
    is_overdue_ = os::SteadyClock::now() >= asked_ + inspect_patience;
    if (is_overdue_) doubt_ = driver_is_silent;
  }
  poller.on_readable(probe_->fd(), [this, was_idle = !probe_->busy()] {
    try {
      auto seen = probe_->receive();
      late_answer_ |= seen.has_value();
      if (seen) accept(std::move(*seen));
    } catch (const Error& error) {
      if (was_idle && doubt_.empty()) return probe_.reset();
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
