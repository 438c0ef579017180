#pragma once

#include <string>

#include "os/fd.h"
#include "os/file.h"

namespace gpuq {

// For a step's sockets and shared memory, which Open MPI leaves behind when it is killed.
class StepFolder {
 public:
  StepFolder();
  StepFolder(const StepFolder&) = delete;
  StepFolder& operator=(const StepFolder&) = delete;
  ~StepFolder();

  const std::string& path() const { return path_; }

  // Open MPI removes the folders that it is told of, so each use has one of its own.
  std::string part(const char* name) const;

 private:
  std::string path_;
  os::Fd in_use_;
};

// Those of this user's steps that SIGKILL ended. They take up memory. It never fails.
void remove_abandoned_step_folders();

}  // namespace gpuq
