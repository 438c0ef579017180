#pragma once

// The life of a sampler process.

#include "md/run_watch.h"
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
  os::Fd news{};
};

// Keeps the attempt's summary and the job's history up to date, until the job or its supervisor ends.
void sample_job(const Orders& orders, SampledJob job, md::RunWatch& runs);

}  // namespace gpuq
