#pragma once

// A ledger in words, so that the terminal and the page say the same. None of it is escaped for either.

#include <string>
#include <vector>

#include "report/usage/ledger.h"
#include "report/wording.h"

namespace gpuq::report {

// "From 2026-03-01 14:05 to 2026-03-08 14:05 (7d)"
std::string period_text(Period period);

// "GPU 2", or "GPU 2 (removed)".
std::string card_label(const CardAccount& card);

// "12 runs held 310 GPU-hours. The cards were taken 46% of the time."
std::string headline(const Ledger& ledger);

std::vector<Fact> facts(const Ledger& ledger);
Table card_table(const Ledger& ledger);
Table user_table(const Ledger& ledger);

// What is not known, and why.
std::vector<std::string> notes(const Ledger& ledger);

}  // namespace gpuq::report
