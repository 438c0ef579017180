// Fences from the daemon's start to the job's end, whatever dies on the way.

#include <algorithm>

#include "fence/fenced_lab.h"
#include "supervisor/confinement.h"

namespace gpuq::test {
namespace {

constexpr const char* every_fence = R"(fences = ["cores", "memory", "gpus"])";
constexpr const char* widest_mask =
    "taskset -c 0-255 sed -n 's/^Cpus_allowed_list:\\s*//p' /proc/self/status";

bool any_exists(const std::vector<Path>& groups) {
  return std::ranges::any_of(groups, [](const Path& group) { return std::filesystem::exists(group); });
}

class FenceLife : public testing::Test {
 protected:
  void SetUp() override {
    if (!may_use_controller("memory") || !may_use_controller("cpuset"))
      GTEST_SKIP() << "this needs root, or delegated controllers";
    lab.environment.erase("GPUQ_MACHINE");
  }

  FencedLab lab;
};

TEST_F(FenceLife, FencesOutliveTheDaemonAndGoWithTheJob) {
  lab.start_daemon(every_fence);
  const auto job =
      lab.start({"--memory=64M"}, "",
                fmt::format("echo $GPUQ_CPUS >given; {} >mask; dd if=/dev/zero of=/dev/null bs=200M count=1",
                            widest_mask));
  const auto groups = lab.cgroups_of(job);
  EXPECT_THAT(groups, Not(IsEmpty()));
  kill_now(lab.daemon());

  // As `gpuq daemon release` does under systemd.
  if (lab) os::write_cgroup_file(lab.path() / "cgroup.subtree_control", "-cpuset -memory");
  lab.start_daemon(every_fence);
  EXPECT_EQ(lab.state(job), "running");
  lab.let_go(job);
  lab.wait(job);
  EXPECT_EQ(lab.read("mask"), lab.read("given"));
  EXPECT_EQ(lab.state(job), "out-of-memory");
  EXPECT_FALSE(any_exists(groups));
}

TEST_F(FenceLife, AnHeirEndsWhatHidesFromItAndRemovesTheCgroups) {
  lab.start_daemon(every_fence + std::string("\nkill_wait = \"0\""));
  const auto job = lab.start({}, R"((for fd in /proc/$BASHPID/fd/1??; do eval "exec ${fd##*/}>&-"; done
                                    env -i setsid /bin/sh -c 'trap "" TERM; echo $$ >hider; exec sleep 600' &))");
  const auto hider = lab.process_in("hider");
  const auto groups = lab.cgroups_of(job);
  kill_now(lab.supervisor(job));
  lab.wait(job);
  EXPECT_EQ(lab.state(job), "interrupted");
  EXPECT_FALSE(os::is_alive(hider));
  EXPECT_FALSE(any_exists(groups));
}

TEST_F(FenceLife, TheSettingIsFollowedWithoutARestart) {
  lab.start_daemon("fences = []");
  EXPECT_EQ(lab.json({"daemon", "status"}, "/fences"), "[]");
  EXPECT_THAT(lab.diagnosis("fence-memory"), AllOf(HasSubstr("advice"), HasSubstr("leaves it out")));
  lab.configure(R"(fences = ["Memory", "cores"])");
  EXPECT_EQ(lab.json({"daemon", "status"}, "/fences"), R"(["cores","memory"])");
  EXPECT_THAT(lab.diagnosis("fence-memory"), HasSubstr("Memory is fenced by a cgroup"));
}

TEST_F(FenceLife, APersonalQueueTakesWhatWasDelegatedToItAndRenumbersNothing) {
  lab.start_daemon("");
  EXPECT_EQ(lab.json({"daemon", "status"}, "/fences"),
            os::own_cgroup("memory") ? R"(["cores"])" : R"(["cores","memory"])");
}

TEST_F(FenceLife, AGroupThatHoldsOtherProgramsIsLeftAlone) {
  if (os::own_cgroup("memory")) GTEST_SKIP() << "this needs version 2's controllers";
  const Bystander neighbour;
  os::set_cgroup_file(lab.path() / "cgroup.procs", std::to_string(neighbour.id.pid));
  lab.start_daemon(every_fence);
  EXPECT_THAT(lab.diagnosis("fence-cores"), AllOf(HasSubstr("problem"), HasSubstr("with other programs")));
  EXPECT_THAT(os::direct_cgroup_members(lab.path()), testing::Contains(neighbour.id.pid));
  EXPECT_EQ(lab.wait(lab.submit({}, "true")), 0);
}

TEST(MissingFence, IsInTheLogAndAProblemForTheDoctor) {
  const FencedLab lab;
  lab.configure(every_fence);
  if (geteuid() != 0) {
    lab.gpuq({"daemon", "start"});
  } else if (lab.shell("unshare -m sh -c 'umount -l /sys/fs/cgroup; gpuq daemon start'").status != 0) {
    GTEST_SKIP() << "as root, this needs a mount namespace";
  }
  EXPECT_THAT(lab.diagnosis("fence-gpus"),
              AllOf(HasSubstr("problem"), HasSubstr("GPUs are not fenced"), HasSubstr("can use any card")));
  EXPECT_THAT(os::read_file(lab.home() / "daemon.log"), HasSubstr("jobs' gpus cannot be fenced"));
  lab.start({"-g2"});
  EXPECT_EQ(lab.output(lab.start({"-g2"}, "echo $CUDA_VISIBLE_DEVICES")), "2,3\n");
}

TEST(MissingFence, OfMemoryIsANoticeAndOfCardsKeepsTheJobFromStarting) {
  Orders orders{.job = {.allocation = Allocation{}}, .bind = false};
  orders.fences.sites.memory = "/nonexistent/gone";
  Words notices;
  EXPECT_EQ(Confinement(orders, notices).memory_fence(), nullptr);
  EXPECT_THAT(notices, ElementsAre(HasSubstr("memory could not be fenced: cannot make the cgroup")));
  orders.fences.sites.gpus = "/nonexistent/gone";
  EXPECT_THAT([&] { const Confinement fenced(orders, notices); }, testing::Throws<FenceError>());
}

TEST(MissingFence, ASlipInTheSettingIsNamed) {
  const Lab lab;
  lab.configure(R"(fences = ["gpu"])");
  EXPECT_THAT(lab.gpuq({"daemon", "start"}).err, HasSubstr(R"(expected "cores", "memory" or "gpus")"));
}

}  // namespace
}  // namespace gpuq::test
