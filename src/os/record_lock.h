#pragma once

#include <fcntl.h>

namespace gpuq::os {

// What fcntl takes to lock these bytes of a file, or to ask about them. A length of zero reaches to the end.
inline struct flock record_lock(short type, off_t start = 0, off_t length = 0) {
  struct flock lock{};
  lock.l_type = type;
  lock.l_whence = SEEK_SET;
  lock.l_start = start;
  lock.l_len = length;
  return lock;
}

}  // namespace gpuq::os
