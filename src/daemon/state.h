#pragma once

#include <optional>
#include <string>

#include "config/instance.h"
#include "config/settings_in_force.h"
#include "daemon/callers.h"
#include "daemon/dispatcher.h"
#include "daemon/queue.h"
#include "daemon/settings_watch.h"
#include "daemon/supervisors.h"
#include "daemon/tethers.h"

namespace gpuq::daemon {

// All that a daemon knows, shared by its loop and its answers to calls.
struct State {
  explicit State(Instance own) : instance(std::move(own)) {}

  Instance instance;
  Time started = current_time();
  Settings settings = settings_in_force(instance);
  SettingsWatch settings_watch{instance, settings};
  Callers callers{instance, settings};
  Queue queue{instance.database()};
  Gatekeeper gatekeeper{queue};
  Tethers tethers{queue};
  Fences fences{instance, queue, settings};
  Dispatcher dispatcher{instance, queue, gatekeeper, fences, settings};
  Supervisors supervisors{instance, queue, settings};

  // Set when a start or a commit has failed for a reason that is no job's fault, such as a full disk.
  struct Pause {
    std::string cause;
    os::Instant until;
  };
  std::optional<Pause> pause;
  bool stopping = false;
};

}  // namespace gpuq::daemon
