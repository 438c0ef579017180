#pragma once

// A change to a request, in backquotes and in the dialect in which the job was written.

#include <string>

#include "job/spec.h"

namespace gpuq::report {

std::string gpus_option(const JobSpec& spec, int gpus);
std::string cpus_option(const JobSpec& spec, int ranks, int cpus_each);
std::string memory_option(const JobSpec& spec, Bytes size);
std::string time_option(const JobSpec& spec, Seconds limit);

// One of gpuq's own, which other dialects take in a #GPUQ line: "--links=p2p".
std::string own_option(const JobSpec& spec, std::string_view option);

}  // namespace gpuq::report
