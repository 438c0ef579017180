#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include "shared/in_shared_lab.h"

namespace gpuq::test {
namespace {

using SharedDaemon = InSharedLab;

TEST_F(SharedDaemon, WhileItIsDownCommandsSaySoAndThoseInJobsWait) {
  const auto& ann = lab->ann;
  const auto job = ann.start({}, "", "gpuq submit --name=successor true");
  lab->root.gpuq({"daemon", "stop"});
  ann.let_go(job);
  EXPECT_THAT(said(lab->bob, "gpuq jobs"), HasSubstr("the shared queue's daemon is not running"));
  EXPECT_THAT(said(lab->bob, "gpuq daemon start"), HasSubstr("only root can run"));
  ASSERT_TRUE(eventually([&] { return ann.output(job).find("this command waits") != std::string::npos; }));
  EXPECT_EQ(lab->bob.json({"daemon", "status"}, "/running"), "false");
  EXPECT_THAT(lab->bob.gpuq({"daemon", "status"}).out, HasSubstr("`sudo gpuq daemon enable --shared`"));

  lab->start_daemon();
  EXPECT_EQ(ann.wait(job), 0);
  EXPECT_EQ(ann.field("2", "user"), ann.name);
}

TEST_F(SharedDaemon, ItWillNotStartWhereAUserCouldChangeItsSettingsOrState) {
  lab->configure("");
  lab->root.gpuq({"daemon", "stop"});
  for (const auto& path : {lab->home() / "gpuq.toml", lab->home(), lab->top()}) {
    const auto with = [&](const std::string& change, const char* undo) {
      return said(lab->root, fmt::format("{0} {2}; gpuq daemon start; {1} {2}", change, undo, path.native()));
    };
    const auto refusal = HasSubstr(path.native() + " can be changed by users other than root");
    EXPECT_THAT(with("chmod o+w", "chmod o-w"), refusal);
    EXPECT_THAT(with("chown " + lab->ann.name, "chown root"), refusal);
  }
}

TEST_F(SharedDaemon, SettingsThatAUserCouldChangeAreNotTakenUp) {
  const auto& ann = lab->ann;
  lab->root.shell(
      fmt::format(R"(echo 'admins = ["{0}"]' >new; chown {0} new; mv new $GPUQ_HOME/gpuq.toml)", ann.name));
  EXPECT_THAT(said(lab->root, "gpuq daemon reload"), HasSubstr("can be changed by users other than root"));
  EXPECT_THAT(said(ann, "gpuq daemon stop"), HasSubstr("only an administrator"));
  EXPECT_EQ(lab->root.shell("chown root $GPUQ_HOME/gpuq.toml; gpuq daemon reload").status, 0);
  EXPECT_EQ(ann.gpuq({"daemon", "stop"}).status, 0);
}

TEST_F(SharedDaemon, ACommandTrustsNoSharedDaemonButRoots) {
  EXPECT_THAT(said(lab->ann,
                   "export GPUQ_HOME=~/mine; gpuq daemon start; touch mine/shared; gpuq submit true; "
                   "rm mine/shared; gpuq daemon stop"),
              HasSubstr("it is not root that listens there"));
}

// In a mount namespace of its own, so that this machine's files stay as they are.
class WithOwnMounts : public InSharedLab {
 protected:
  void SetUp() override {
    InSharedLab::SetUp();
    if (IsSkipped()) return;
    if (lab->root.shell("unshare -m mount -t tmpfs none /etc && test ! -S /var/run/nscd/socket").status != 0)
      GTEST_SKIP() << "there can be no private /etc here";
  }

  void restart_daemon_with_groups(const Path& file) const {
    lab->root.shell(fmt::format(
        "gpuq daemon stop; unshare -m sh -c 'mount --bind {} /etc/group; gpuq daemon start'", file.native()));
  }
};

TEST_F(WithOwnMounts, GroupsComeFromTheNameServiceAndCanMakeAdministrators) {
  const auto& ann = lab->ann;
  os::write_file(lab->top() / "group", fmt::format("md:x:4242:{0}\nwardens:x:4243:{0}\n", ann.name), 0644);
  restart_daemon_with_groups(lab->top() / "group");
  lab->configure("admins = ['@wardens']");
  const auto job = ann.submit({}, "id -G");
  ASSERT_EQ(ann.wait(job), 0);
  EXPECT_EQ(ann.output(job), fmt::format("{} 4242 4243\n", ann.gid));
  EXPECT_EQ(ann.gpuq({"cancel", lab->bob.submit({"--hold"}, "true")}).status, 0);
  EXPECT_EQ(lab->bob.gpuq({"cancel", ann.submit({"--hold"}, "true")}).status, 1);
}

TEST_F(WithOwnMounts, ANameServiceThatHangsHoldsUpOnlyTheCallerWhomItIsAskedAbout) {
  const auto groups = lab->top() / "group";
  ASSERT_EQ(mkfifo(groups.c_str(), 0644), 0);
  restart_daemon_with_groups(groups);
  const auto daemon = lab->root.json({"daemon", "status"}, "/pid");
  lab->ann.shell("gpuq submit --hold true >receipt &");
  ASSERT_TRUE(eventually([&] { return lab->root.shell("pgrep -f names-of -P " + daemon).status == 0; }));
  EXPECT_EQ(lab->root.submit({"--hold"}, "true"), "1");

  EXPECT_TRUE(eventually([&] {
    os::Fd(open(groups.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC)).close();
    return lab->ann.read("receipt") == "2\n";
  }));
  EXPECT_EQ(lab->root.field("2", "user"), lab->ann.name);
  lab->root.gpuq({"daemon", "stop"});
}

// systemctl is a stand-in, which starts what the unit says, and later than an ordinary command would wait
// for.
TEST_F(WithOwnMounts, EnablingMakesEveryUsersCommandsUseTheMachinesQueue) {
  os::write_file(lab->top() / "bin/systemctl", R"sh(#!/bin/bash
      echo "systemctl $*" >>~/asked
      [ "$2" = start ] || exit 0
      (sleep 3.5; eval "$(sed -n 's/^ExecStart=//p' /etc/systemd/system/gpuq.service)") &>/dev/null &)sh",
                 0755);
  const auto session = lab->root.shell(
      fmt::format("ANN={} ANNS={} unshare -m bash 2>&1", lab->ann.name, lab->ann.folder.native()),
      R"sh(
      mkdir etc; cp -a /etc/{passwd,group,nsswitch.conf,ld.so.cache} etc; mkdir -p etc/systemd/system
      mount --bind etc /etc && mount -t tmpfs -o mode=755 none /var/lib || exit
      unset GPUQ_HOME
      as_ann() { (cd $ANNS; HOME=$ANNS setpriv --reuid=$ANN --regid=$ANN --init-groups "$@"); }
      queue() { as_ann "$@" gpuq daemon status | sed -n "s|$ANNS|~|; s|/gpuq/.*||; s/^State *//p"; }
      queue
      as_ann gpuq daemon enable --shared
      gpuq daemon enable --shared; cp /etc/systemd/system/gpuq.service .
      queue; queue env GPUQ_HOME=/elsewhere
      as_ann srun id -un
      eval "$(sed -n 's/^ExecReload=//p' gpuq.service)" >/dev/null || echo cannot reload
      gpuq daemon stop; queue
      gpuq daemon disable; queue)sh");
  EXPECT_EQ(
      session.out,
      "~/.local/state\n"
      "gpuq: error: only root can enable a shared queue; run this with sudo\n"
      "The shared queue is enabled, and every user's commands now go to it. "
      "Its settings are in /etc/gpuq/gpuq.toml.\n"
      "/var/lib/gpuq\n"
      "/elsewhere\n" +
          lab->ann.name +
          "\nThe daemon has stopped.\n/var/lib/gpuq\n"
          "The shared queue is disabled, and each user's commands go to their own again. Its records stay in "
          "/var/lib/gpuq.\n~/.local/state\n");
  EXPECT_EQ(lab->root.read("asked"),
            "systemctl --system show-environment\nsystemctl --system enable gpuq.service\n"
            "systemctl --system start gpuq.service\nsystemctl --system disable gpuq.service\n");
  EXPECT_THAT(lab->root.read("gpuq.service"),
              testing::AllOf(HasSubstr("\nKillMode=process\n"), HasSubstr("\nDelegate=yes\n")));
  if (lab->root.shell("command -v systemd-analyze").status != 0)
    GTEST_SKIP() << "systemd cannot check the unit";
  EXPECT_EQ(said(lab->root, "systemd-analyze verify ./gpuq.service 2>&1 | grep gpuq"), "1\n");
}

}  // namespace
}  // namespace gpuq::test
