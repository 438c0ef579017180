// Cores, on the machine that the tests really run on.

#include <unistd.h>

#include <algorithm>

#include "os/affinity.h"
#include "os/cgroup.h"
#include "support/expect.h"
#include "support/queue_lab.h"
#include "syntax/amounts.h"

namespace gpuq::test {
namespace {

constexpr const char* print_mask = "sed -n 's/^Cpus_allowed_list:\\s*//p' /proc/self/status";

class Binding : public testing::Test {
 protected:
  void SetUp() override {
    lab.environment.erase("GPUQ_MACHINE");
    const auto core =
        os::try_read_file(fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", all[0]));
    if (all.size() <= parse_ranges(trim(core.value_or("0"))).size()) GTEST_SKIP() << "this needs two cores";
  }

  std::vector<int> mask_of(const std::string& job) const { return parse_ranges(trim(lab.output(job))); }
  std::string given_to(const std::string& job) const { return std::string(trim(lab.read("given-" + job))); }

  // The second job's cores are not the first, on which a careless launcher would land.
  std::string run_second(const std::string& line) const {
    lab.start({});
    auto job = lab.submit({}, "echo $GPUQ_CPUS >given-$GPUQ_JOB_ID; " + line);
    EXPECT_EQ(lab.wait(job), 0) << lab.output(job);
    return job;
  }

  const std::vector<int> all = os::unbind();
  QueueLab lab;
};

TEST_F(Binding, TwoJobsHaveNoCpuInCommon) {
  const auto first = mask_of(lab.start({}, print_mask));
  const auto second = mask_of(lab.start({}, print_mask));
  EXPECT_THAT(first, Not(IsEmpty()));
  EXPECT_THAT(second, AllOf(Not(IsEmpty()), testing::Each(Not(testing::AnyOfArray(first)))));
}

TEST_F(Binding, ASettingTurnsItOff) {
  lab.configure("bind = false");
  EXPECT_EQ(mask_of(lab.start({}, print_mask)), all);
}

TEST_F(Binding, NeitherASubmittersNorAPredecessorsMaskIsPassedOn) {
  lab.shell(fmt::format("taskset -c {} gpuq daemon start", all[0]));
  lab.folder.write("mask.sh", print_mask);
  lab.wait(lab.submit({}, fmt::format("gpuq submit --cpus {} mask.sh", all.size())));
  lab.wait("2");
  EXPECT_EQ(mask_of("2"), all);
}

TEST_F(Binding, OpenMpiKeepsItsRanksOnTheJobsCores) {
  lab.environment.insert({{"OMPI_ALLOW_RUN_AS_ROOT", "1"}, {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"}});
  const auto job = run_second(fmt::format("mpirun.openmpi -n 2 {} >masks", print_mask));
  EXPECT_EQ(lab.read("masks"), fmt::format("{0}\n{0}\n", given_to(job)));
}

TEST_F(Binding, ACpusetStopsAJobFromWideningItsMask) {
  const auto v1 = os::own_cgroup("cpuset");
  const auto v2 = os::own_cgroup().value_or("");
  const bool v2_has_cpuset =
      os::try_read_file(v2 / "cgroup.subtree_control").value_or("").find("cpuset") != std::string::npos;
  if (access(v1.value_or(v2).c_str(), W_OK) != 0 || (!v1 && !v2_has_cpuset)) {
    GTEST_SKIP() << "this needs root, or a delegated cpuset";
  }
  const auto job = run_second(fmt::format("taskset -c {} {}", format_ranges(all), print_mask));
  EXPECT_EQ(format_ranges(mask_of(job)), given_to(job));
}

TEST_F(Binding, AJobHasACgroupOfItsOwnForAsLongAsItRuns) {
  const auto own = os::own_cgroup();
  if (!own || access(own->c_str(), W_OK) != 0) GTEST_SKIP() << "this needs root, or a delegated cgroup";
  const auto job = lab.start({}, "sed -n 's,^0::.*/,,p' /proc/self/cgroup");
  const auto group = *own / trim(lab.output(job));
  EXPECT_THAT(os::cgroup_members(group), testing::Contains(lab.leader(job).pid));
  lab.let_go(job);
  lab.wait(job);
  EXPECT_FALSE(std::filesystem::exists(group));
}

}  // namespace
}  // namespace gpuq::test
