#pragma once

// gpuq's own options for a job, as `gpuq submit` and #GPUQ lines take them.

#include <optional>
#include <string>

#include "job/spec.h"
#include "syntax/options.h"

namespace gpuq {

struct TaskArray {
  Indices tasks{};
  std::optional<int> throttle{};  // The most that run at once.
};

// "0-15", "1-7:2,10" or "0-99%4".
TaskArray parse_task_array(std::string_view text);

// A whole number of either sign, within `max_nice`.
int parse_nice(std::string_view text);

// What one source says about a job. What it does not mention is absent, so that sources can be layered.
struct JobOptions {
  std::optional<int> gpus{};
  int card_parts = 0;  // As in a Request. It comes and goes with `gpus`.
  std::optional<std::string> gpu_type{};
  std::optional<Bytes> gpu_memory{};
  std::optional<Links> links{};
  std::optional<int> cpus{};
  std::optional<Bytes> memory{};  // Both reserved and enforced. Zero is no limit.
  std::optional<Seconds> time{};  // Zero is no limit.
  std::optional<std::string> queue{};
  std::optional<std::string> name{};
  std::optional<OutputFile> output{};
  std::optional<OutputFile> errors{};
  std::optional<std::string> folder{};
  std::optional<TaskArray> array{};
  std::optional<Dependencies> dependencies{};
  std::optional<int> nice{};
  bool hold = false;
  bool mps = false;
  bool continues = false;  // Each of the next four says so too.
  std::optional<Seconds> continue_lead{};
  std::optional<int> continue_signal{};
  std::optional<std::string> continue_with{};
  std::optional<OutputFile> continue_file{};
  std::optional<int> nodes{};  // The GPUs, CPUs and memory are for each.
  Words slurm_options{};       // These add up, instead of replacing each other.
};

// The table, which writes to `target`.
Options job_option_table(JobOptions& target);

// `lower`, with whatever `upper` mentions replaced.
JobOptions overlay(JobOptions lower, const JobOptions& upper);

// `lower`, with whatever `upper` mentions removed.
JobOptions without(JobOptions lower, const JobOptions& upper);

void apply_job_options(const JobOptions& options, Submission& submission);

}  // namespace gpuq
