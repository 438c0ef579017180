#pragma once

// How Slurm's query commands write times and sizes.

#include <optional>
#include <string>
#include <string_view>

#include "job/units.h"

namespace gpuq::slurm::query {

// "0:07", "2:00:00" or "1-02:00:00", as squeue and sinfo write it.
std::string short_duration(Seconds duration);

// "00:00:07" or "1-02:00:00", as scontrol and sacct write it.
std::string long_duration(Seconds duration);

// "00:01.250" below an hour, as sacct writes processor time.
std::string cpu_duration(Milliseconds duration);

// "2026-03-01T14:05:09", or what SLURM_TIME_FORMAT asks for.
std::string time_stamp(std::optional<Time> time, std::string_view absent = "Unknown");

// "Sun Mar 01 14:05:09 2026", the line above a long listing.
std::string date_line(Time time);

struct SizeStyle {
  std::optional<char> unit{};  // K, M, G, T or P.
  bool convert = true;
};

// In `unit`, K or M, or in a larger one while that keeps it exact: "954M", "1.50G", "4G".
std::string size_text(Bytes size, char unit = 'M', SizeStyle style = {});

struct Resources {
  int cpus = 0;
  std::optional<Bytes> memory{};
  int gpus = 0;
  int shards = 0;
};

// ",gres/gpu=1,gres/shard=4", without those of which there are none.
std::string gres_tres(const Resources& resources);

// "cpu=4,mem=1G,node=1,billing=4,gres/gpu=1", in the controller's order.
std::string tres_text(const Resources& resources, SizeStyle style = {});

}  // namespace gpuq::slurm::query
