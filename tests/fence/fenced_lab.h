#pragma once

#include <unistd.h>

#include <optional>
#include <string>

#include "os/cgroup.h"
#include "os/cgroup_limits.h"
#include "os/random.h"
#include "support/expect.h"
#include "support/queue_lab.h"

namespace gpuq::test {

using testing::AllOf;

// A cgroup below the test's own, in the unified hierarchy or in a version 1 controller's, if one can be made.
class TestCgroup {
 public:
  explicit TestCgroup(std::string_view v1_controller = "") {
    const auto own = os::own_cgroup(v1_controller);
    const auto name = "gpuq-test-" + os::random_token();
    if (own && os::make_cgroup(*own / name)) path_ = *own / name;
  }
  TestCgroup(const TestCgroup&) = delete;
  TestCgroup& operator=(const TestCgroup&) = delete;
  ~TestCgroup() {
    EXPECT_TRUE(eventually([&] {
      if (*this) os::remove_cgroup(path_);
      return !std::filesystem::exists(path_);
    }));
  }

  explicit operator bool() const { return !path_.empty(); }
  const Path& path() const { return path_; }

  // What a shell runs to join it.
  std::string joining() const {
    return *this ? fmt::format("echo $$ >{}; ", shell_quote((path_ / "cgroup.procs").native())) : "";
  }

 private:
  Path path_;
};

inline bool may_use_controller(const char* controller) {
  const TestCgroup unified;
  return TestCgroup(controller) ||
         (unified && os::cgroup_file_lists(unified.path() / "cgroup.controllers", controller));
}

// Root in a container may have cgroups and yet lack the right to filter devices.
inline bool may_filter_devices(const TestCgroup& group) {
  try {
    if (group) os::close_cgroup_devices(group.path(), 0, {0});
    return static_cast<bool>(group);
  } catch (const Error& error) {
    EXPECT_THAT(error.what(), testing::ContainsRegex("not permitted|denied|not implemented|only a list"));
    return false;
  }
}

inline std::vector<Path> job_cgroups_of(pid_t pid) {
  const auto memberships = os::read_file(fmt::format("/proc/{}/cgroup", pid));
  std::vector<Path> groups;
  for (const char* controller : {"", "cpuset", "memory", "devices", "freezer"}) {
    const auto group = os::find_cgroup(controller, memberships, os::read_file("/proc/self/mountinfo"));
    if (group && group->filename().native().starts_with("gpuq-job-")) groups.push_back(*group);
  }
  return groups;
}

// A queue whose daemon has a unified cgroup to itself, as under systemd, where the test can give it one.
class FencedLab : public TestCgroup, public QueueLab {
 public:
  // The daemon does not see the hierarchy in the folder `hidden`, as on a host that lacks it.
  void start_daemon(std::string_view settings, const std::optional<Path>& hidden = {}) const {
    configure(settings);
    const Words hiding{
        "unshare",          "-m", "sh", "-c", R"(umount $(findmnt -no TARGET -T "$0") && exec "$@")",
        hidden.value_or("")};
    const auto run =
        shell(fmt::format("{}exec {} gpuq daemon start", joining(), hidden ? shell_join(hiding) : ""));
    EXPECT_EQ(run.status, 0) << run.err;
  }

  std::vector<Path> cgroups_of(const std::string& gated_job) const {
    return job_cgroups_of(leader(gated_job).pid);
  }

  // The doctor's line on a topic, without its breaks.
  std::string diagnosis(const std::string& topic) const {
    return shell(fmt::format(R"(gpuq=$(command -v gpuq); PATH= $gpuq doctor --json | tr -d '\n' | tr -s ' ' |
                                grep -o '{{[^{{]*"{}"[^}}]*')",
                             topic))
        .out;
  }
};

}  // namespace gpuq::test
