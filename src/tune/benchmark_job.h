#pragma once

// One benchmark of one candidate, as an ordinary job.

#include <optional>
#include <string>

#include "backend/backend.h"
#include "tune/tuning.h"

namespace gpuq::tune {

// Only asks whether the queue would take a job of this size, and throws its refusal.
void submit_dry(Backend& backend, const Layout& layout, const Venue& venue, Seconds time_limit);

// Enough for a benchmark that goes badly to say why. It also ends the job if `gpuq tune` is killed.
Seconds time_limit_for(Seconds length, std::optional<Seconds> queues_limit);

struct Measurement {
  double speed = 0;  // Of all its runs together.
  std::string unit{};
  std::optional<std::int64_t> atoms{};
  std::string failure{};
  std::string discounted{};  // As in Candidate.
  bool time_sliced = false;  // Its runs shared a card without MPS.
};

// When it goes, its job is cancelled and its folder removed.
class BenchmarkJob {
 public:
  BenchmarkJob(Backend& backend, Path folder) : backend_(backend), folder_(std::move(folder)) {}
  BenchmarkJob(const BenchmarkJob&) = delete;
  BenchmarkJob& operator=(const BenchmarkJob&) = delete;
  ~BenchmarkJob();

  void submit(const md::Benchmark& benchmark, const Tuning& tuning, const Candidate& candidate,
              Seconds time_limit);

  // While the queue does not answer, what it said last.
  const JobRecord& look();

  // Once it has finished. The folder of one that failed is kept.
  Measurement result();

  const Path& folder() const { return folder_; }

 private:
  void cancel();
  std::string cause_of_failure(const md::TrialResult& trial) const;
  Path run_folder(int run) const { return folder_ / std::to_string(run); }
  Path output() const { return folder_ / "job.out"; }

  Backend& backend_;
  Path folder_;
  Layout layout_;
  std::optional<JobRecord> job_;
  bool keeps_folder_ = false;
};

}  // namespace gpuq::tune
