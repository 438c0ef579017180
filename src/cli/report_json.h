#pragma once

// Reports as --json shows them. Scripts rely on these fields, so they only ever grow.

#include "report/comparison.h"

namespace gpuq::cli {

void print_report_json(const report::Report& report);
void print_comparison_json(const report::Comparison& comparison);

}  // namespace gpuq::cli
