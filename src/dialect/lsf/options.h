#pragma once

// Reads bsub's options from a command line and from #BSUB lines.

#include "dialect/draft.h"
#include "dialect/lsf/job.h"

namespace gpuq::lsf {

// Applies the leading options to `job`, and gives the words after them.
Words read_options(const Words& words, Job& job, Remarks& remarks);

// The job that the script's #BSUB lines describe. Unlike Slurm's, they count after commands too.
Job read_directives(const Script& script, Remarks& remarks);

// The script's job, with the command line's options in place of its own.
Job merged(Job script, const Job& command_line);

// The lines of a help text, for the options that work.
std::string describe_working_options();

}  // namespace gpuq::lsf
