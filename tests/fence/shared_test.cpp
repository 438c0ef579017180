// A lab's queue, which has every fence without being asked, and jobs that are not root's.

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "fence/fenced_lab.h"
#include "support/shared_lab.h"

namespace gpuq::test {
namespace {

class SharedFences : public testing::Test {
 protected:
  void SetUp() override {
    if (const auto why = SharedLab::obstacle(); !why.empty()) GTEST_SKIP() << why;
    lab.emplace(SharedLab::Daemon::NotYet);
    ASSERT_EQ(lab->root.shell(service.joining() + "exec gpuq daemon start --shared").status, 0);
  }

  // Whether the demo machine's device files could be made, and have no driver behind them.
  bool make_nodes() const {
    if (std::filesystem::exists("/dev/nvidiactl")) return false;
    for (int card = 0; card < 4; ++card) {
      const auto node = lab->top() / fmt::format("nvidia{}", card);
      if (mknod(node.c_str(), S_IFCHR, makedev(195, card)) != 0 || chmod(node.c_str(), 0666) != 0)
        return false;
    }
    return open((lab->top() / "nvidia0").c_str(), O_RDONLY | O_CLOEXEC) < 0 && errno == ENXIO;
  }

  TestCgroup service;
  std::optional<SharedLab> lab;
};

TEST_F(SharedFences, AUserCanNeitherOpenAnothersCardNorLeaveTheFence) {
  if (!make_nodes() || !(may_filter_devices(TestCgroup("devices")) || may_filter_devices(TestCgroup())))
    GTEST_SKIP() << "this needs device files of its own, and cgroups that can filter them";
  lab->ann.start({"-g2"});
  const auto job = lab->bob.submit(
      {"-g2"}, fmt::format(R"(
      echo $GPUQ_GPUS as $CUDA_VISIBLE_DEVICES
      {{ echo $$ >{}/cgroup.procs; echo $$ >{}/tasks; }} 2>/dev/null
      export CUDA_VISIBLE_DEVICES=0,1,2,3
      cd ..; cat nvidia?)",
                           shell_quote(service.path().native()),
                           shell_quote(os::own_cgroup("devices").value_or(service.path()).native())));
  lab->bob.wait(job);
  EXPECT_EQ(lab->bob.output(job),
            "2,3 as 0,1\n"
            "cat: nvidia0: Operation not permitted\ncat: nvidia1: Operation not permitted\n"
            "cat: nvidia2: No such device or address\ncat: nvidia3: No such device or address\n");
}

TEST_F(SharedFences, TwoUsersFractionsOpenOneCardAndNoOther) {
  if (!make_nodes() || !(may_filter_devices(TestCgroup("devices")) || may_filter_devices(TestCgroup())))
    GTEST_SKIP() << "this needs device files of its own, and cgroups that can filter them";
  const std::string look = "echo $GPUQ_GPUS as $CUDA_VISIBLE_DEVICES; (cd ..; cat nvidia[01]); true";
  const std::string seen =
      "1 as 0\ncat: nvidia0: Operation not permitted\ncat: nvidia1: No such device or address\n";
  lab->root.submit({"-g1"}, "exec sleep 600");
  const auto anns = lab->ann.start({"-g1/2"}, "", look);
  const auto bobs = lab->bob.submit({"-g1/2"}, look);
  lab->bob.wait(bobs);
  EXPECT_EQ(lab->bob.output(bobs), seen);
  lab->ann.let_go(anns);  // Her fence outlasts his.
  lab->ann.wait(anns);
  EXPECT_EQ(lab->ann.output(anns), seen);
}

TEST_F(SharedFences, AUsersLackOfMemoryIsReportedAndTheCgroupsGo) {
  if (!may_use_controller("memory")) GTEST_SKIP() << "this needs the memory controller";
  const auto job = lab->ann.start({"--memory=64M"}, "", "dd if=/dev/zero of=/dev/null bs=200M count=1; true");
  const auto groups = job_cgroups_of(std::stoi(lab->ann.read("leader-" + job)));
  EXPECT_THAT(groups, Not(IsEmpty()));
  lab->ann.let_go(job);
  lab->ann.wait(job);
  EXPECT_EQ(lab->ann.field(job, "state"), "out-of-memory");
  for (const auto& group : groups) EXPECT_FALSE(std::filesystem::exists(group)) << group;
}

}  // namespace
}  // namespace gpuq::test
