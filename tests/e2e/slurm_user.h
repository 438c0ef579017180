#pragma once

#include "support/expect.h"
#include "support/queue_lab.h"

namespace gpuq::test {

// A lab whose shell has gpuq's Slurm commands on its PATH, ahead of any real ones.
class SlurmUser : public QueueLab {
 public:
  SlurmUser() {
    environment["PATH"].insert(0, build_path("libexec/gpuq").native() + ':');
    environment["USER"] = os::user_name();
    environment["TZ"] = "UTC";
    folder.write("stay.sh", "#!/bin/sh\necho $SLURM_JOB_ID >>started\nexec sleep 600\n");
  }

  // The output of a line that must succeed.
  std::string out(const std::string& line) const {
    const auto run = shell("set -e -o pipefail; " + line);
    EXPECT_EQ(run.status, 0) << line << '\n' << run.err;
    return run.out;
  }

  // The message of a line that must fail with status 1, and print nothing.
  std::string refusal(const std::string& line) const {
    const auto run = shell(line);
    EXPECT_EQ(run.status, 1) << line;
    EXPECT_EQ(run.out, "") << line;
    return run.err;
  }

  void await_output(const std::string& line, const std::string& expected) const {
    EXPECT_TRUE(eventually([&] { return shell(line).out == expected; }))
        << line << " gives " << shell(line).out;
  }

  // Returns once stay.sh has started that many times.
  void await_starts(int count) const { await_output("cat started | wc -l", fmt::format("{}\n", count)); }
};

}  // namespace gpuq::test
