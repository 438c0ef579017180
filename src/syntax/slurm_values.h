#pragma once

// Slurm's ways of writing times, sizes and GPUs. Each reader gives nothing for text that Slurm refuses.

#include <optional>
#include <string>
#include <string_view>

#include "job/units.h"

namespace gpuq {

// M, M:S, H:M:S, D-H, D-H:M or D-H:M:S, rounded up to minutes. Zero is no limit.
std::optional<Seconds> read_slurm_time(std::string_view text);

// A whole number of megabytes, or of K, M, G or T, rounded up to megabytes.
std::optional<Bytes> read_slurm_size(std::string_view text);

// USR1, SIGUSR1 or 10, in any case.
std::optional<int> read_signal(std::string_view text);

struct SlurmGpus {
  int count = 0;
  std::string type{};

  bool operator==(const SlurmGpus&) const = default;
};

// [TYPE:]COUNT or TYPE, as --gpus takes it.
std::optional<SlurmGpus> read_slurm_gpus(std::string_view text);

// gpu[:TYPE][:COUNT] or none, as --gres takes it.
std::optional<SlurmGpus> read_slurm_gres(std::string_view text);

}  // namespace gpuq
