#pragma once

// The names of -o, -e, -i and -cwd, as patterns: see job/pattern.h.

#include "dialect/lsf/job.h"
#include "os/file.h"

namespace gpuq::lsf {

// %J is the job's number, which an array's elements share, and %I the element's, or 0.
std::string name_pattern(std::string_view name);

// A folder gets a file that is named after the job. One that ends in '/' is made if it is missing.
OutputFile output_file(const File& file, const Path& job_folder, bool is_array, std::string_view extension);

}  // namespace gpuq::lsf
