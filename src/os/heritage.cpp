#include "os/heritage.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/process.h"

namespace gpuq::os {

Heritage heritage() {
  constexpr int io_priority_of_process = 1;  // IOPRIO_WHO_PROCESS, which older headers lack.
  Heritage own{.oom_adjustment = read_kernel_file("/proc/self/oom_score_adj")};
  own.numbers.push_back(getpriority(PRIO_PROCESS, 0));
  own.numbers.push_back(sched_getscheduler(0));
  own.numbers.push_back(syscall(SYS_ioprio_get, io_priority_of_process, 0));
  for (int resource = 0; resource < RLIM_NLIMITS; ++resource) {
    rlimit limit{};
    getrlimit(resource, &limit);
    own.numbers.insert(own.numbers.end(), {limit.rlim_cur, limit.rlim_max});
  }
  return own;
}

}  // namespace gpuq::os
