#pragma once

// Calls that Linux 4.18 and glibc 2.28 lack. Callers of the system calls cope with a kernel that refuses
// them.

#include <sys/syscall.h>

#include <vector>

// Since Linux 5.1, a new call has the same number on every architecture that has NVIDIA's driver.
#ifndef SYS_pidfd_send_signal
#define SYS_pidfd_send_signal 424
#endif
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif
#ifndef SYS_clone3
#define SYS_clone3 435
#endif

namespace gpuq::os {

// Those that are open, and perhaps one that has just been closed.
std::vector<int> descriptors_from(int first);

void close_from(int first);

}  // namespace gpuq::os
