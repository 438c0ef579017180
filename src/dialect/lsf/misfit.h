#pragma once

#include <string>

#include "job/request.h"
#include "job/spec.h"

namespace gpuq::lsf {

// LSF's own words for a job that can never run, with the cause and the option that would make it fit.
std::string explain_misfit(const Misfit& misfit, const JobSpec& spec);

}  // namespace gpuq::lsf
