#pragma once

#include <string>

#include "report/usage/ledger.h"

namespace gpuq::report {

// For a terminal: the tables, and a timeline in which each character is a sixtieth of the period.
std::string usage_text(const Ledger& ledger);

}  // namespace gpuq::report
