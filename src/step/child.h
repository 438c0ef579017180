#pragma once

#include <sys/types.h>

#include <array>
#include <functional>
#include <vector>

#include "os/environment.h"
#include "os/file.h"
#include "os/limits.h"
#include "syntax/text.h"

namespace gpuq::step {

struct Child {
  Words command{};
  os::Environment environment{};
  Path folder = ".";
  std::array<os::Fd, 3> streams{};
  std::vector<int> inherited{};  // Besides those that are open across exec anyway, such as the job's leases.
  std::vector<int> cpus{};       // Empty for all of this process's.
  bool terminal = false;         // Its input becomes its controlling terminal.
  os::SoftLimits limits{};
};

// Starts the child in a session of its own. It is killed if this process is. If it cannot become its program,
// it gives `complain` the cause and exits with errno.
pid_t start_child(const Child& child, const std::function<void(std::string_view)>& complain);

}  // namespace gpuq::step
