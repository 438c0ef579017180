#pragma once

#include "e2e/slurm_user.h"

namespace gpuq::test {

// A lab whose shell has LSF's commands on its PATH, as well as Slurm's.
class LsfUser : public SlurmUser {
 public:
  LsfUser() { environment["HOST"] = os::host_name(); }

  // What a line prints, with what differs from run to run replaced: the user by `ann`, the host by `n1`, the
  // folder by `/lab`, times by `TIME`, and each run of blanks by one.
  std::string seen(const std::string& line) const {
    return out(line + R"( | sed -E "s|$(pwd -P)|/lab|g; s/\b($USER|${USER:0:7})\b/ann/g
        s/\b($HOST|${HOST:0:11}|${HOST:0:15}|${HOST:0:18})\b/n1/g
        s/([A-Z][a-z]{2} ){1,2}[ 0-9]{2} [0-9]{2}(:[0-9]{2}){1,2}/TIME/g; s/ +/ /g")");
  }

  // The one message of a line that must fail as LSF's commands do.
  std::string complaint(const std::string& line) const {
    const auto run = shell(line);
    EXPECT_EQ(run.status, 255) << line;
    EXPECT_EQ(run.out, "") << line;
    return run.err;
  }

  void await_states(const std::string& jobs, const std::string& states) const {
    await_output("bjobs -noheader -o stat " + jobs + " | xargs", states + '\n');
  }
};

}  // namespace gpuq::test
