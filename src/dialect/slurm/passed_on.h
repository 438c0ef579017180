#pragma once

// On a cluster, most #SBATCH options reach Slurm as they were written. gpuq still reads them, to know the
// job's size.

#include <string_view>

#include "dialect/slurm/option_table.h"
#include "dialect/slurm/shape.h"

namespace gpuq::slurm {

// False for the options that gpuq carries out, or says again, itself.
bool pass_on(const OptionRow& row, const Argument& argument, Job& job);

// Takes the long options that gpuq has never heard of, such as a newer Slurm's or a plugin's, out of a line's
// words.
Words pass_on_unknown_options(const Words& words, Job& job);

// Completes a translated job, whose `overrides` displace the script's words on the same matters.
void set_cluster_request(const Job& job, const Shape& shape, const JobOptions& overrides, Draft& draft);

}  // namespace gpuq::slurm
