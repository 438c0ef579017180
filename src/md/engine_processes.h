#pragma once

// Which of a job's processes are MD programs, and which files they write.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "md/engine.h"
#include "os/process.h"

namespace gpuq::md {

// One start of a program: a process, or all the ranks of one mpirun.
struct Invocation {
  std::string engine{};
  Words command{};
  Path folder{};
  std::optional<std::string> visible_devices{};
  std::vector<os::ProcessId> processes{};
};

class EngineProcesses {
 public:
  // Cheap for processes that it has seen before.
  std::vector<Invocation> among(const std::vector<os::Process>& processes);

 private:
  struct Known {
    int looks = 0;
    std::string arguments{};
    std::optional<Invocation> invocation{};
  };
  std::map<os::ProcessId, Known> known_;
};

// Whether something that seldom changes is worth reading at this look, from 0: often at first, then rarely.
bool is_due(int look);

// The regular files that it has open for writing, other than its standard output and error.
std::vector<std::string> files_written(pid_t pid);

// The regular files in which its standard output and error end up. Where one is a pipe, as under mpirun, that
// is taken to be the nearest ancestor's among `processes`.
std::vector<std::string> screen_files(pid_t pid, const std::vector<os::Process>& processes);

// The starts of MD programs that a shell script spells out. Words that need expanding hide one.
std::vector<Invocation> invocations_in(std::string_view script, const Path& folder);

}  // namespace gpuq::md
