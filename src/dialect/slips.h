#pragma once

// Everyday mistakes that are legal, and would leave a job running without the GPUs that were meant for it.

#include "dialect/draft.h"

namespace gpuq {

// Lines such as `#SBACTH -G1` and `SBATCH -G1`.
void notice_misspelt_directives(const Script& script, Remarks& remarks);

// Of the scripts that a command such as `bash md.sh` runs: that their directives are not read, and where they
// choose their own cards.
void remark_on_scripts_in(const Words& command, Draft& draft);

// `gpuq submit md.sh --gpus 2` hands the option to the script.
void notice_gpus_among_arguments(Draft& draft);

}  // namespace gpuq
