#pragma once

// Reports in words, so that the terminal and the page say the same. None of it is escaped for either.

#include <string>
#include <string_view>
#include <vector>

#include "report/report.h"

namespace gpuq::report {

// "failure", "waste" or "note".
std::string_view name_of(Severity severity);

// "GROMACS 2022.5".
std::string program_of(const md::RunLog& log);

// "GROMACS 2022.5 finished at 25.1 ns/day on 2 GPUs."
std::string headline(const Report& report);

struct Fact {
  std::string label{};   // "Speed"
  std::string value{};   // "25.1 ns/day"
  std::string detail{};  // "0.523 ns per GPU-hour"; may be empty.
};

// The verdict's figures, without those that are not known.
std::vector<Fact> facts(const Report& report);

// Has no rows where there is nothing to show. An unknown cell is "-".
struct Table {
  std::vector<std::string> headings{};
  std::vector<std::vector<std::string>> rows{};
};

Table card_table(const Report& report);
Table run_table(const Report& report);

}  // namespace gpuq::report
