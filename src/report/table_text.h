#pragma once

#include <string>

#include "report/wording.h"

namespace gpuq::report {

// For a terminal, with the headings in capitals.
std::string table_text(const Table& table);

}  // namespace gpuq::report
