#pragma once

#include "dialect/slurm/query/accounting.h"

namespace gpuq::slurm::query {

// sacct's fields for what a job or step used. As in Slurm, they have figures only once it has ended.
Fields<Entry> usage_fields(SizeStyle sizes);

}  // namespace gpuq::slurm::query
