#pragma once

// Variables by which gpuq recognises its own jobs.

namespace gpuq {

// The job's attempt folder, through which a command in the job reaches its supervisor and its other steps.
inline constexpr const char* attempt_variable = "GPUQ_JOB_ATTEMPT";

// Holds the job's token. It is how a job's processes are found once their supervisor is gone.
inline constexpr const char* job_token_variable = "GPUQ_JOB_TOKEN";

// Lists, with blanks between, every variable that gpuq set for the job, itself included.
inline constexpr const char* job_variables_variable = "GPUQ_JOB_VARIABLES";

}  // namespace gpuq
