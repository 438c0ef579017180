#pragma once

// For a terminal. Users' text is made printable.

#include <string>

#include "report/comparison.h"
#include "report/report.h"

namespace gpuq::report {

std::string report_text(const Report& report);
std::string comparison_text(const Comparison& comparison);

}  // namespace gpuq::report
