#pragma once

// gpuq's own commands, one to a file. Each takes the words after its name and gives the exit status.

#include "syntax/text.h"

namespace gpuq::cli {

// Submitting.
int submit(const Words& words);
int check(const Words& words);
int translate(const Words& words);
int tune_command(const Words& words);
int env(const Words& words);
int farm(const Words& words);

// Following and controlling jobs.
int jobs(const Words& words);
int show(const Words& words);
int logs(const Words& words);
int wait(const Words& words);
int why(const Words& words);
int report_command(const Words& words);
int cancel(const Words& words);
int hold(const Words& words);
int release(const Words& words);

// Inside a job.
int launch_program(const Words& words);
int stage(const Words& words);
int trial(const Words& words);

// The machine.
int topo(const Words& words);
int gpus(const Words& words);
int metrics(const Words& words);
int top(const Words& words);
int usage_report(const Words& words);
int shares(const Words& words);
int drain(const Words& words);
int resume(const Words& words);
int probe(const Words& words);

// Setting up.
int doctor(const Words& words);
int daemon(const Words& words);
int supervise(const Words& words);
int keep_mps(const Words& words);
int attach(const Words& words);
int names_of(const Words& words);
int as_user(const Words& words);
int agent(const Words& words);

}  // namespace gpuq::cli
