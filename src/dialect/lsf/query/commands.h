#pragma once

// LSF's commands for looking at jobs and hosts, and for changing jobs. Each works on every job.

#include "syntax/text.h"

namespace gpuq::lsf {

int bjobs(const Words& words);
int bhist(const Words& words);
int bpeek(const Words& words);

int bkill(const Words& words);
int bstop(const Words& words);
int bresume(const Words& words);

int bqueues(const Words& words);
int bhosts(const Words& words);
int lsload(const Words& words);
int lshosts(const Words& words);
int lsid(const Words& words);

}  // namespace gpuq::lsf
