#pragma once

// A Submission in sbatch's words.

#include <optional>
#include <string>
#include <string_view>

#include "backend/cluster.h"
#include "backend/slurm/dependency_argument.h"
#include "config/slurm_settings.h"
#include "job/spec.h"
#include "syntax/text.h"

namespace gpuq::cluster {

struct SbatchOptions {
  Words arguments{};  // Each is `--name` or `--name=value`.
  Words notices{};
};

// All but the job's streams and environment. Throws MisfitError if the cluster can never run it, and Error
// for what Slurm cannot be told. A cluster without nodes stands for any cluster: nothing is then checked or
// fitted.
SbatchOptions sbatch_options(const Submission& submission, const ClusterUse& cluster,
                             const SlurmSettings& settings);

// "gpu,short" with each name that the settings map replaced by its partition.
std::string partitions_for(std::string_view queues, const SlurmSettings& settings);

// A file's pattern as Slurm writes patterns; nothing if it cannot.
std::optional<std::string> file_argument(std::string_view pattern, bool is_array);

}  // namespace gpuq::cluster
