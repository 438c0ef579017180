#pragma once

#include "store/tally.h"

namespace gpuq {

// Brings a new or older database to the current format. Fails, without a change, on a newer or damaged one.
void prepare_schema(Database& database, const Path& file, Tally& tally);

}  // namespace gpuq
