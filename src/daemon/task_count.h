#pragma once

#include "daemon/queue.h"

namespace gpuq::daemon {

// For how many tasks a condition's kind is true, and what that can still become unless one is requeued.
struct TaskCount {
  int now = 0;
  int least = 0;
  int most = 0;
};

TaskCount count_tasks(const Condition& condition, Queue& queue);

}  // namespace gpuq::daemon
