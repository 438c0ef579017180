#pragma once

#include "store/sqlite.h"

namespace gpuq {

// Brings a new or older database to the current format. Fails, without a change, on a newer one.
void prepare_schema(Database& database, const Path& file);

}  // namespace gpuq
