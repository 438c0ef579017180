#include "os/cgroup.h"

#include "fence/fenced_lab.h"
#include "os/spawn.h"

namespace gpuq::test {
namespace {

TEST(Cgroups, AreFoundWhereverTheyAreMounted) {
  const std::string unified =
      "35 24 0:30 / /sys/fs/cgroup rw,nosuid shared:9 - cgroup2 cgroup2 rw,nsdelegate\n";
  const std::string hybrid =
      "24 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
      "36 35 0:31 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
      "37 35 0:32 / /sys/fs/cgroup/cpu,cpuset rw shared:3 master:1 - cgroup cgroup rw,cpu,cpuset\n"
      "38 35 0:33 /docker/f00 /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n";
  const std::string in_hybrid = "4:memory:/docker/f00/a\n3:cpu,cpuset:/b:c\n2:devices:/\n0::/d\n";
  struct Case {
    std::string controller, memberships, mounts, found;
  };
  for (const auto& [controller, memberships, mounts, found] : std::vector<Case>{
           {"", "0::/system.slice/gpuq.service\n", unified, "/sys/fs/cgroup/system.slice/gpuq.service"},
           {"", "0::/\n", unified, "/sys/fs/cgroup"},
           {"", "0::/../outside\n", unified, ""},
           {"memory", "0::/\n", unified, ""},
           {"", in_hybrid, hybrid, "/sys/fs/cgroup/unified/d"},
           {"cpuset", in_hybrid, hybrid, "/sys/fs/cgroup/cpu,cpuset/b:c"},
           {"memory", in_hybrid, hybrid, "/sys/fs/cgroup/memory/a"},
           {"memory", "4:memory:/docker/other\n", hybrid, ""},
           {"devices", in_hybrid, hybrid, ""},
           {"", "", "", ""},
       }) {
    EXPECT_EQ(os::find_cgroup(controller, memberships, mounts).value_or("").native(), found) << memberships;
  }
}

class CgroupKill : public testing::TestWithParam<const char*> {};

TEST_P(CgroupKill, EndsEveryMemberAndNobodyElse) {
  const TestCgroup group(GetParam());
  if (!std::filesystem::exists(group.path() / "cgroup.kill") &&
      !std::filesystem::exists(group.path() / "freezer.state"))
    GTEST_SKIP() << "this needs root, and that hierarchy";
  const Bystander bystander;
  const pid_t shell = os::spawn(
      {.program = "sh", .arguments = {"sh", "-c", group.joining() + "sleep 600 & sleep 600 & wait"}});
  EXPECT_TRUE(eventually([&] { return os::cgroup_members(group.path()).size() == 3; }));
  os::kill_cgroup(group.path());
  EXPECT_EQ(os::wait_for(shell), 128 + 9);
  EXPECT_TRUE(eventually([&] { return os::cgroup_members(group.path()).empty(); }));
  EXPECT_TRUE(os::is_alive(bystander.id));
}

INSTANTIATE_TEST_SUITE_P(Cgroups, CgroupKill, testing::Values("", "freezer"),
                         [](const auto& each) { return *each.param != '\0' ? "V1" : "V2"; });

}  // namespace
}  // namespace gpuq::test
