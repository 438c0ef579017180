#include "os/spawn.h"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <memory>
#include <tuple>

#include "os/error.h"
#include "os/newer_calls.h"

namespace gpuq::os {
namespace {

void add_closing_from(posix_spawn_file_actions_t& actions, int first) {
#if __GLIBC_PREREQ(2, 34)
  posix_spawn_file_actions_addclosefrom_np(&actions, first);
#else
  for (const int fd : descriptors_from(first)) posix_spawn_file_actions_addclose(&actions, fd);
#endif
}

// Has the child start in a folder. Before glibc 2.29, this process must itself be there meanwhile.
class StartingFolder {
 public:
  StartingFolder([[maybe_unused]] posix_spawn_file_actions_t& actions, const Path& folder) {
    if (folder.empty()) return;
#if __GLIBC_PREREQ(2, 29)
    posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
#else
    way_back_ = open_file("/proc/self/cwd", O_PATH);
    std::filesystem::current_path(folder);
#endif
  }
  StartingFolder(const StartingFolder&) = delete;
  StartingFolder& operator=(const StartingFolder&) = delete;
  // It fails only for a folder in which this process could open nothing anyway.
  ~StartingFolder() {
    if (way_back_) std::ignore = fchdir(way_back_.get());
  }

 private:
  Fd way_back_;
};

// Descriptors go by way of numbers above all that are in play, so that no move overwrites a later source.
void arrange_descriptors(posix_spawn_file_actions_t& actions, const std::map<int, int>& descriptors) {
  int parked = STDERR_FILENO + 1;
  for (const auto& [theirs, ours] : descriptors) parked = std::max({parked, theirs + 1, ours + 1});
  for (const auto& [theirs, ours] : descriptors)
    posix_spawn_file_actions_adddup2(&actions, ours, parked + theirs);

  const int last = std::max(STDERR_FILENO, descriptors.empty() ? 0 : descriptors.rbegin()->first);
  for (int fd = 0; fd <= last; ++fd) {
    if (descriptors.contains(fd)) {
      posix_spawn_file_actions_adddup2(&actions, parked + fd, fd);
      posix_spawn_file_actions_addclose(&actions, parked + fd);
    } else {
      posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    }
  }
  add_closing_from(actions, last + 1);
}

void start_afresh(posix_spawnattr_t& attributes) {
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
}

}  // namespace

pid_t spawn(const Spawn& what) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t*)> owner(
      &actions, posix_spawn_file_actions_destroy);
  arrange_descriptors(actions, what.descriptors);
  const StartingFolder folder(actions, what.folder);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  start_afresh(attributes);

  const auto variables = assignments(what.environment.value_or(Environment{}));
  pid_t child = 0;
  errno = posix_spawnp(&child, what.program.c_str(), &actions, &attributes, c_strings(what.arguments).data(),
                       what.environment ? c_strings(variables).data() : environ);
  if (errno != 0) fail_errno("cannot start {}", what.arguments.at(0));
  return child;
}

void spawn_unrelated(const Spawn& what) {
  // A sibling does it, since even a grandchild would come back to a subreaper.
  if (syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0) != 0) return;
  try {
    spawn(what);
  } catch (const Error&) {
    _exit(1);
  }
  _exit(0);
}

int wait_for(pid_t child) {
  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) fail_errno("cannot wait for process {}", child);
  return shell_status(status);
}

std::vector<char*> c_strings(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const auto& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> assignments(const Environment& environment) {
  std::vector<std::string> words;
  words.reserve(environment.size());
  for (const auto& [name, value] : environment) words.push_back(fmt::format("{}={}", name, value));
  return words;
}

}  // namespace gpuq::os
