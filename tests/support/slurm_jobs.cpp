#include "support/slurm_jobs.h"

#include "backend/local.h"
#include "support/expect.h"
#include "syntax/amounts.h"

namespace gpuq::test {

SlurmJobs::SlurmJobs() {
  environment["PATH"].insert(0, build_path("libexec/gpuq").native() + ":");
  environment["OMPI_ALLOW_RUN_AS_ROOT"] = environment["OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"] = "1";
}

std::string SlurmJobs::batch(const std::string& options, const std::string& script) const {
  const auto run = shell("sbatch --wait -o out " + options, "#!/bin/bash\n" + script + "\n");
  EXPECT_THAT(run.out, HasSubstr("Submitted")) << run.err;
  return shell("grep -v '^gpuq: notice: GPUs' out").out;
}

void SlurmJobs::start_batch(const std::string& options, const std::string& script) const {
  const auto run = shell("sbatch -o out " + options, "#!/bin/bash\n" + script + "\n");
  EXPECT_EQ(run.status, 0) << run.err;
}

bool SlurmJobs::output_shows(const std::string& text) const {
  return eventually([&] { return read("out").find(text) != std::string::npos; });
}

std::unique_ptr<Backend> SlurmJobs::backend() const {
  return local_backend({.settings_file = home() / "gpuq.toml",
                        .state = home(),
                        .is_private = true,
                        .machine = environment.at("GPUQ_MACHINE")});
}

JobRecord SlurmJobs::record(const std::string& job) const {
  return backend()->jobs({.jobs = {parse_job_id(job)}}).at(0);
}

}  // namespace gpuq::test
