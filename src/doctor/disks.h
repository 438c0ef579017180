#pragma once

#include "doctor/check.h"
#include "job/units.h"
#include "os/file.h"

namespace gpuq::doctor {

enum class Medium { Local, Network, Memory };

// The file system that holds a folder, or would hold it once it was made.
struct Disk {
  Path folder{};
  Medium medium = Medium::Local;
  Bytes free = 0;
  bool has_free_inodes = true;
  bool writable = true;
};

Disk look_at_disk(const Path& folder);

Check check_state_disk(const Disk& disk);
Check check_scratch_disk(const Disk& disk);

}  // namespace gpuq::doctor
