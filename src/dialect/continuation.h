#pragma once

#include "dialect/draft.h"

namespace gpuq {

// For a job with `--continue`, once its dialect has had its say: refuses what could not be continued, and
// says what will be done.
void settle_continuation(Draft& draft, const Script& script);

}  // namespace gpuq
