#pragma once

#include "doctor/check.h"

namespace gpuq::doctor {

struct MpsFacts {
  bool is_installed = false;
  bool serves_machine = false;  // There is a socket where CUDA looks by default.
};

MpsFacts look_at_mps();

// For a machine with real cards.
Check check_mps(const MpsFacts& facts);

}  // namespace gpuq::doctor
