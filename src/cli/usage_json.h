#pragma once

#include "report/usage/ledger.h"

namespace gpuq::cli {

void print_usage_json(const report::Ledger& ledger);

}  // namespace gpuq::cli
