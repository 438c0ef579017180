#pragma once

// The process that owns an MPS daemon. It is the subreaper of the daemon and its server, and ends only after
// them. It has no ear for signals, since a job that is told to end needs its cards to write a checkpoint.
//
// Its cards are those of CUDA_VISIBLE_DEVICES and GPUQ_GPU_UUIDS. It writes one of the lines below on its
// standard output, and stops the daemon when its standard input ends. So srun can carry it to another node.

#include <string_view>

#include "job/units.h"
#include "os/file.h"

namespace gpuq::mps {

inline constexpr std::string_view ready_line = "ready";
inline constexpr std::string_view absent_line = "absent ";    // And the cause. Runs can take turns instead.
inline constexpr std::string_view refused_line = "refused ";  // They cannot. It may also follow "ready".

// Without persistence mode, the driver takes seconds to set up each card for the server.
inline constexpr Seconds start_patience{60};
inline constexpr Seconds quit_patience{10};

struct KeeperOrders {
  Path folder{};  // It is made here, and removed.
  Path errors{};  // Where to add news of the daemon's death. Empty for standard error.
  Seconds patience = start_patience;
};

inline Path pipe_folder_in(const Path& folder) {
  return folder / "pipe";
}
inline Path log_folder_in(const Path& folder) {
  return folder / "log";
}

void keep_daemon(const KeeperOrders& orders);

}  // namespace gpuq::mps
