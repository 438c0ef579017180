#pragma once

// A tuning in words, so that the terminal, the page and JSON say the same. None of it is escaped.

#include <optional>
#include <string>

#include "report/wording.h"
#include "tune/verdict.h"

namespace gpuq::tune {

// "unfinished", "settled", "out_of_time" or "interrupted".
std::string_view name_of(Ending ending);

// What became of a candidate.
enum class Standing { Measured, Discounted, Failed, Dropped, Postponed, NotReached };
Standing standing_of(std::size_t index, const Tuning& tuning);
std::string_view name_of(Standing standing);

// "Tuning 3: GROMACS 2022.5, 2,652 atoms, on 2 × Tesla K20m and 16 cores; 14 benchmarks of 20s in 6m."
std::string summary_of(const Tuning& tuning);

// Absent for a layout without cards, or one that does not count.
std::optional<double> per_gpu_hour(double speed, const Candidate& candidate);
std::string per_gpu_hour_unit(const Tuning& tuning);

// "33.0"
std::string speed_text(double speed);

// "33.0 ± 0.4", with the figure and its spread both multiplied by `scale`.
std::string with_spread(const std::vector<double>& speeds, double scale = 1);

// The candidates that have a speed, fastest first.
std::vector<std::size_t> ranking(const Tuning& tuning);
report::Table result_table(const Tuning& tuning, const Verdict& verdict);

// Label "Fastest single run", value "33.0 ± 0.4 ns/day", and the layout as its detail.
report::Fact answer_fact(Goal goal, const Answer& answer, const Tuning& tuning);
Words answer_remarks(const Answer& answer, const Tuning& tuning);

// "gpuq submit --tuned=sampling -- gmx mdrun"
std::string submit_line(Goal goal, const Tuning& tuning);

// Each failure with its cause.
Words failure_sentences(const Tuning& tuning);

// How it ended, what was not tried, and the tuning's own notes.
Words closing_notes(const Tuning& tuning);

}  // namespace gpuq::tune
