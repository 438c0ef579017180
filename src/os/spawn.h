#pragma once

#include <sys/types.h>
#include <sys/wait.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "os/environment.h"
#include "os/file.h"

namespace gpuq::os {

// The running program. It can be started again even after its file was replaced or deleted.
inline constexpr const char* this_program = "/proc/self/exe";

struct Spawn {
  std::string program;                       // Looked up on this process's PATH if it has no slash.
  std::vector<std::string> arguments;        // From argv[0] on.
  std::map<int, int> descriptors{};          // The child's number, then ours. 0 to 2 default to /dev/null.
  std::optional<Environment> environment{};  // Ours by default.
  Path folder{};                             // Ours by default.
};

// Starts a child in a session of its own, with default signal handling and only the listed descriptors.
pid_t spawn(const Spawn& what);

// As `spawn`, but what it starts does not descend from this process. Failure goes unreported.
void spawn_unrelated(const Spawn& what);

// As a shell reports it: the exit code, or 128 plus the signal.
inline int shell_status(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

// Waits for a child, and gives that status.
int wait_for(pid_t child);

// The null-terminated array that exec takes. It points into `words`.
std::vector<char*> c_strings(const std::vector<std::string>& words);
std::vector<std::string> assignments(const Environment& environment);

}  // namespace gpuq::os
