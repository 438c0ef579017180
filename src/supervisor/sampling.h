#pragma once

// The life of a sampler process.

#include "os/fd.h"
#include "os/poller.h"
#include "supervisor/orders.h"

namespace gpuq {

// Between the first samples. They come more and more seldom, up to the interval in the settings.
inline constexpr Seconds least_sample_interval{1};

// All that a supervisor says to its sampler. The sampler says nothing, and hangs up when it has finished.
inline constexpr char job_suspended_news = 's';
inline constexpr char job_resumed_news = 'r';
inline constexpr char job_ended_news = 'e';

struct SampledJob {
  pid_t supervisor = 0;
  os::Instant began{};
  Time began_for_files{};  // By the clock that stamps them.
  bool suspended = false;
  os::Fd news{};
};

// Keeps the attempt's summary and the job's history up to date, until the job or its supervisor ends. It
// goes on from the history that an earlier sampler left, if there is one.
void sample_job(const Orders& orders, SampledJob job);

// Reads no file.
bool may_name_md_program(const Payload& payload);

}  // namespace gpuq
