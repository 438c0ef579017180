#pragma once

#include <string>
#include <string_view>

#include "job/record.h"

namespace gpuq::lsf {

// "7", "123[5]" or "123[1-9:2,20]".
JobRef parse_lsf_id(std::string_view text);
std::string lsf_id(const JobRef& job);

// Whether a name given to -J or -w means the job. A '*' in it stands for any text.
bool name_matches(std::string_view wanted, std::string_view name);

}  // namespace gpuq::lsf
