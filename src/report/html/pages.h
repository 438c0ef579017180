#pragma once

// Each page is one file. It has no script and fetches nothing, and follows the reader's choice of light or
// dark.

#include <string>

#include "report/comparison.h"
#include "report/report.h"

namespace gpuq::report {
struct Ledger;
}

namespace gpuq::html {

std::string report_page(const report::Report& report);
std::string comparison_page(const report::Comparison& comparison);
std::string usage_page(const report::Ledger& ledger);

}  // namespace gpuq::html
