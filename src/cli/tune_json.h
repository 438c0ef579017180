#pragma once

#include "os/json.h"
#include "tune/scripts.h"

namespace gpuq::cli {

Json tuning_json(const tune::Tuning& tuning);

}  // namespace gpuq::cli
