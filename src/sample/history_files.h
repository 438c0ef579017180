#pragma once

#include "job/history.h"
#include "os/file.h"

namespace gpuq::sample {

inline constexpr std::size_t history_size_limit = 1'000'000;

// The file is always below the limit. Where very many threads or wordy logs would pass it, detail is dropped.
void save_history(const Path& file, JobHistory history);

// Removes the histories that were last written longer ago than `keep`, unless that was done within a day.
void expire_histories(const Path& folder, Seconds keep);

}  // namespace gpuq::sample
