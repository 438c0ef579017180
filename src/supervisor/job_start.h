#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "supervisor/attempt.h"
#include "supervisor/confinement.h"
#include "supervisor/orders.h"
#include "supervisor/output_keeper.h"

namespace gpuq {

struct StartedJob {
  pid_t leader = 0;
  // Gives, once the leader has ended, why it could not become the job's program. Nothing if it did.
  os::Fd failure{};
  OutputKeeper output;
};

// Forks the job's first process, which marks the attempt as started and then becomes the job. Given a
// refusal, it fails with that once it has opened the job's files.
StartedJob start_job(const Orders& orders, const Confinement& confinement,
                     const std::vector<ScratchFolder>& scratch, const std::vector<std::string>& notices,
                     const std::string& refusal = "");

// Adds to one of the job's output files, if that can be done at once.
void add_to_file(const OutputFile& file, const JobRecord& job, std::string_view text);
void add_to_errors(const JobRecord& job, std::string_view line);

// The same, as gpuq's own.
void tell_job(const JobRecord& job, std::string_view text);

}  // namespace gpuq
