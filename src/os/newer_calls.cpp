#include "os/newer_calls.h"

#include <unistd.h>

#include <filesystem>
#include <string>

namespace gpuq::os {

std::vector<int> descriptors_from(int first) {
  std::vector<int> found;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    if (const int fd = std::stoi(entry.path().filename()); fd >= first) found.push_back(fd);
  }
  return found;
}

void close_from(int first) {
#if __GLIBC_PREREQ(2, 34)
  closefrom(first);
#else
  for (const int fd : descriptors_from(first)) close(fd);
#endif
}

}  // namespace gpuq::os
