#pragma once

#include <sys/types.h>

namespace gpuq::os {

// Who is at the other end of a socket, by the kernel's word. By default, nobody at all.
struct Peer {
  uid_t uid = static_cast<uid_t>(-1);
  gid_t gid = static_cast<gid_t>(-1);
  pid_t pid = 0;
};

}  // namespace gpuq::os
