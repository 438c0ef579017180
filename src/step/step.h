#pragma once

#include "step/plan.h"
#include "step/user_signals.h"

namespace gpuq::step {

// Runs a step in the job that this process is part of, and gives the highest of its tasks' exit statuses. No
// daemon is involved. The plan's needs must fit the site's pool.
//
// The work is done by a child, the shepherd. If either process is killed, the other ends the tasks before
// their cards go to the next step.
//
// With `lend_terminal`, the plan's terminal is made here, after the model of standard input.
int run_step(const Site& site, const Plan& plan, const Voice& voice, bool lend_terminal);

// What an overseer sends here it sends to the tasks too, unless it means only the job's first process.
bool tasks_have_had(UserSignals::Sent signal, const Site& site);

}  // namespace gpuq::step
