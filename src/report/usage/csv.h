#pragma once

// Usage for a spreadsheet. What is not known is an empty field, and no text can be taken for a formula.

#include <string>

#include "report/usage/ledger.h"

namespace gpuq::report {

// A line for each card, each user and the total.
std::string totals_csv(const Ledger& ledger);

// Runs are written a line at a time, since there may be millions.
std::string runs_csv_heading();
std::string run_csv(const Stint& stint);

}  // namespace gpuq::report
