#pragma once

#include "job/spec.h"

namespace gpuq {

// Fails on what would otherwise fail the job only when its turn came, perhaps days later: a limit passed, a
// missing folder, program or interpreter, or an output file that cannot be written.
void preflight(const Submission& submission);

// Fails unless the job could start a program of this name, from its folder and with its PATH.
void check_program_named(const std::string& program, const Submission& submission);

}  // namespace gpuq
