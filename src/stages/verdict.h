#pragma once

// Whether a continued job may run again, going by what its runs have saved.

#include <optional>
#include <string>

#include "job/record.h"
#include "stages/stage_book.h"

namespace gpuq::stages {

inline constexpr int most_fruitless_timeouts = 2;
inline constexpr int most_fruitless_interruptions = 5;

// Before a run starts. Fails with the reason if it must not.
void open_run(const StageBook& book, const JobRecord& job);

// When a run is about to be stopped: notes which stages the script has left behind.
void note_stages_left(const StageBook& book, const JobRecord& job);

// When the processes of a run that was cut short have ended, in this state. Fails with the reason if the job
// is not to go on.
void judge_run(const StageBook& book, const JobRecord& job, JobState state);

// When the script has ended by itself: the title of a stage that an earlier run had to stop, and that is
// unfinished since this one has not come to it.
std::optional<std::string> run_left_behind(const StageBook& book, const JobRecord& job);

// When the job has ended. If somebody requeues it, it goes on from what it has, with a clean slate.
void close_book(const StageBook& book);

}  // namespace gpuq::stages
