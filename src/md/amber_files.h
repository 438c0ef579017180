#pragma once

// What Amber has written so far, in files that it may have been killed in the middle of.

#include <cstdint>
#include <optional>
#include <string>

#include "os/file.h"

namespace gpuq::md::amber {

struct System {
  std::int64_t atoms = 0;
  bool periodic = false;
  bool partly_frozen = false;  // By `ibelly`, so velocities of zero are no sign of damage.
};

// From the start of a topology. Nothing if it is not one.
std::optional<std::int64_t> atoms_in_topology(std::string_view text);

// Why no run could go on from this restart file, NetCDF or text: "it is cut short". Nothing if one could.
std::optional<std::string> damage_in_restart(const Path& file, const System& system);

// An output that gains a frame every so many steps. The lines matter only if it is text.
struct Series {
  std::string file{};
  std::int64_t interval = 0;
  std::int64_t heading_lines = 1;
  std::int64_t frame_lines = 1;
  bool from_step_zero = false;  // Each row comes before its interval, and the first may be written twice.
};

// Those that are whole. None if the file is missing.
std::int64_t frames_in(const Path& folder, const Series& series);

// Drops what follows that many frames.
void cut_to_frames(const Path& folder, const Series& series, std::int64_t frames);

struct LogEnd {
  std::int64_t step = 0;  // The last that it shows.
  bool finished = false;
};

LogEnd end_of_mdout(const Path& file);

// At most `size` bytes from that offset, or with a negative one, from so far before the end. Empty if the
// file cannot be read.
std::string piece_of(const Path& file, std::int64_t offset, std::int64_t size);

}  // namespace gpuq::md::amber
