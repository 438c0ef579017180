#pragma once

// Coming to a stage of a job that has `--continue`. In any other job these change nothing.
//
// They do not return if an earlier segment finished the stage: the process exits with 0. Nor do they if the
// job is being stopped, or has to be because the stage cannot go on. Where the stage's exit status must be
// known, they return in a child process.

#include "md/launch_plan.h"

namespace gpuq::launch {

// Makes the subject's command go on from where the stage's last segment ended.
void enter_stage(md::Subject& subject);

// The same for any command. An MD program may be behind a launcher.
Words enter_stage(Words command);

}  // namespace gpuq::launch
