#pragma once

#include <string>
#include <vector>

#include "job/dependency.h"

namespace gpuq {
class Backend;
struct JobRecord;
}  // namespace gpuq

namespace gpuq::cluster {

// The value of `--dependency`; empty for none. Fails, with the reason, on what Slurm has no words for.
std::string dependency_argument(const Dependencies& dependencies);

// Slurm forgets a job some minutes after its end, and then takes any condition on it as met. So this judges
// those conditions itself, and gives the others. Throws MisfitError for a job that nobody knows, and for
// dependencies that can no longer be met.
Dependencies still_to_be_met(const Dependencies& dependencies, Backend& backend);
Dependencies still_to_be_met(const Dependencies& dependencies, const std::vector<JobRecord>& jobs);

}  // namespace gpuq::cluster
