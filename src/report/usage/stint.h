#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "job/history.h"
#include "job/record.h"
#include "report/period.h"
#include "report/usage/tally.h"

namespace gpuq::report {

// The part of one run of a job that lies within a period.
struct Stint {
  struct Card {
    int gpu = 0;
    std::string uuid{};
    Tally tally{};  // With an even share of the run's CPUs and nanoseconds.
  };

  std::string job{};  // Its label.
  std::string name{};
  std::string user{};
  JobState state = JobState::Running;  // Of the whole run.
  Period period{};
  Tally tally{};
  std::vector<Card> cards{};
};

using HistoryOf = std::function<std::optional<JobHistory>(JobId record, const std::string& token)>;

// Of the job's present run and its earlier ones. A month's mean says little of one day, so the history is
// asked for where a run reaches out of the period, and only there.
std::vector<Stint> stints_of(const JobRecord& job, Period period, Time now, const HistoryOf& history_of);

}  // namespace gpuq::report
