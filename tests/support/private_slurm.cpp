#include "support/private_slurm.h"

#include "os/error.h"
#include "os/spawn.h"

namespace gpuq::test {

bool PrivateSlurm::is_wanted() {
  return os::variable("GPUQ_TEST_SLURM").has_value();
}

PrivateSlurm::PrivateSlurm(Lab& lab, const Words& options) {
  Words command{source_path("tests/slurm/cluster"), "run"};
  command.insert(command.end(), options.begin(), options.end());
  command.insert(command.end(), {"--", "sh", "-c", "echo $SLURM_CONF; exec cat"});
  auto input = os::make_pipe();
  auto output = os::make_pipe();
  keeper_ = os::spawn({.program = command[0],
                       .arguments = command,
                       .descriptors = {{0, input.read.get()}, {1, output.write.get()}, {2, 2}}});
  lifeline_ = std::move(input.write);
  output.write.close();
  std::string line;
  while (!line.ends_with('\n') && os::read_some(output.read.get(), line)) continue;
  if (!line.ends_with("/slurm.conf\n")) fail("the cluster did not start: {}", line);
  // Kept open, so that what the script says at its end does not kill it before it has cleaned up.
  remarks_ = std::move(output.read);
  folder_ = Path(trim(line)).parent_path();
  lab.environment["SLURM_CONF"] = folder_ / "slurm.conf";
  lab.environment["GPUQ_BACKEND"] = "slurm";
}

PrivateSlurm::~PrivateSlurm() {
  lifeline_.close();
  const auto remarks = os::read_all(remarks_.get());
  EXPECT_EQ(os::wait_for(keeper_), 0) << remarks;
}

os::ProcessId PrivateSlurm::controller() const {
  return os::find_process(std::stoi(os::read_file(folder_ / "slurmctld.pid"))).value().id;
}

}  // namespace gpuq::test
