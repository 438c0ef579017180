#pragma once

#include "dialect/lsf/options.h"

namespace gpuq::lsf {

// The script's #BSUB lines, then its #GPUQ lines, then the command line: the later wins.
Draft translate(Source source, const Job& command_line);

// LSF's own words for a job that can never run, with the cause and the option that would make it fit.
std::string explain_misfit(const Misfit& misfit, const Request& request);

}  // namespace gpuq::lsf
