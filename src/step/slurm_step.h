#pragma once

namespace gpuq::step {

// A cluster job's nodes, with commas between. No other job has it.
inline constexpr const char* hosts_variable = "GPUQ_HOSTS";

// A task of Slurm's real srun inherits what gpuq told the batch script of its cards and CPUs, though it may
// have only some of those, or be on another node. In such a task, this unsets those variables, so that
// Slurm's own count.
void defer_to_slurm_step();

}  // namespace gpuq::step
