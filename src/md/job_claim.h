#pragma once

// Shows other jobs that a run's files are in use, while the ranks of one job do not shut each other out.
// On a file system without locks, nothing is ever claimed.

#include "os/file.h"

namespace gpuq::md {

// Until this process, or the program that it becomes, has ended.
void claim_for_this_job(const Path& file);

bool is_claimed_by_another_job(const Path& file);

}  // namespace gpuq::md
