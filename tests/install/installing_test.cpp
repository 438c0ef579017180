#include "support/expect.h"
#include "support/lab.h"

namespace gpuq::test {
namespace {

// A lab whose gpuq was installed into a staging folder, and then moved.
class Installed : public testing::Test {
 protected:
  void SetUp() override {
    const auto run = make("install DESTDIR=$PWD/stage PREFIX=/opt/lab");
    ASSERT_EQ(run.status, 0) << run.err;
    std::filesystem::rename(lab.folder / "stage/opt/lab", prefix);
    lab.environment["PATH"].insert(0, (prefix / "bin:").native());
  }

  test::Run make(std::string_view arguments) const {
    return lab.shell(fmt::format("umask 077; make -s -C {} PREBUILT={} {}",
                                 shell_quote(source_path(".").native()),
                                 shell_quote(build_path(".").native()), arguments));
  }

  Lab lab;
  const Path prefix = lab.folder / "moved here";
};

TEST_F(Installed, ItRunsAJobFromWhereverItIsMovedAndThroughAnUpgrade) {
  lab.folder.write(
      "job.sh",
      "#!/bin/sh\n#SBATCH --gres=gpu:1 -o out\ntouch begun\nuntil [ -e go ]; do sleep 0.05; done\n"
      "command -v srun\nsrun echo stepped\n");
  ASSERT_EQ(lab.shell(R"sh(eval "$(gpuq env)" && sbatch job.sh && sbatch -d afterok:1 --wrap true)sh").status,
            0);
  ASSERT_TRUE(eventually([&] { return exists(lab.folder / "begun"); }));

  create_hard_link(prefix / "bin/gpuq", lab.folder / "old");
  const auto upgrade = make("install PREFIX=\"$PWD/moved here\"");
  EXPECT_EQ(upgrade.status, 0) << upgrade.err;
  EXPECT_FALSE(equivalent(prefix / "bin/gpuq", lab.folder / "old"));

  lab.folder.write("go", "");
  EXPECT_EQ(lab.shell("gpuq wait 1 2").status, 0);
  EXPECT_EQ(lab.read("out"), fmt::format("{}/libexec/gpuq/srun\nstepped\n", canonical(prefix).native()));
}

TEST_F(Installed, ItHidesNothingIsOpenToAllAndGoesWithoutTrace) {
  EXPECT_EQ(lab.shell("cd moved*; ls -A bin share/bash-completion/* share/zsh/* | grep -v '^$\\|:'").out,
            "gpuq\ngpuq\n_gpuq\n");
  EXPECT_EQ(lab.shell("find moved*/share/man -type f ! -name 'gpuq[.-]*'").out, "");
  EXPECT_EQ(lab.shell("find moved* ! -type l '(' ! -perm -o=r -o -perm /go=w ')'").out, "");
  EXPECT_EQ(make("uninstall PREFIX=\"$PWD/moved here\"").status, 0);
  EXPECT_EQ(lab.shell("find moved* ! -type d -o -name '*gpuq*'").out, "");
  EXPECT_THAT(make("uninstall PREFIX=\"$PWD/moved here\"").err, HasSubstr("gpuq is not in"));
  EXPECT_THAT(make("install PREFIX=here").err, HasSubstr("PREFIX must start with /"));
}

TEST_F(Installed, EachCommandHasAManPageWithItsOptions) {
  if (lab.shell("command -v groff").status != 0) GTEST_SKIP() << "this needs groff";
  const auto shown = lab.shell("groff -man -Tascii -ww -P-cbou -rLL=200n moved*/share/man/man?/*");
  EXPECT_EQ(shown.err, "");
  const auto commands =
      lab.shell(R"sh(gpuq complete -- help '' | cut -f1 | grep -vxF "$(ls moved*/libexec/gpuq)")sh").out;
  ASSERT_THAT(commands, HasSubstr("\njobs\n"));
  for (const auto name : split(trim(commands), '\n'))
    EXPECT_THAT(shown.out, HasSubstr(fmt::format("gpuq-{} - ", name)));
  for (const char* text : {"--gpu-memory SIZE", "--slurm[=NODES]", "gpuq daemon status --json",
                           "[fair_share]", "kill_wait = \"30s\""})
    EXPECT_THAT(shown.out, HasSubstr(text));
}

TEST_F(Installed, TheUnitsNameThePrefixAndSystemdAcceptsThem) {
  EXPECT_THAT(os::read_file(prefix / "lib/systemd/system/gpuq.service"),
              HasSubstr("\nExecStart=\"/opt/lab/bin/gpuq\" daemon run --shared --log\n"));
  if (lab.shell("command -v systemd-analyze").status != 0) GTEST_SKIP() << "this needs systemd-analyze";
  const auto verdict = lab.shell(R"sh(
      gpuq write-files --units "$(command -v gpuq)" . || exit
      for unit in lib/systemd/*/gpuq.service; do systemd-analyze verify --recursive-errors=no $unit || exit; done)sh");
  EXPECT_EQ(verdict.status, 0) << verdict.err;
}

TEST(InstalledUnit, TheDaemonCountsAsEnabledOnceSystemctlHasEnabledIt) {
  Lab lab;
  lab.environment.erase("GPUQ_HOME");
  lab.environment.erase("GPUQ_MACHINE");
  if (std::filesystem::exists("/var/lib/gpuq/shared")) GTEST_SKIP() << "this machine has a shared queue";
  EXPECT_THAT(lab.gpuq({"daemon", "status"}).out, Not(HasSubstr("gpuq.service")));
  lab.shell(R"(gpuq write-files --units /usr/bin/gpuq .; wants=~/.config/systemd/user/default.target.wants
               mkdir -p $wants; ln -s "$PWD/lib/systemd/user/gpuq.service" $wants)");
  EXPECT_THAT(lab.gpuq({"daemon", "status"}).out, HasSubstr("yes, as gpuq.service"));
}

}  // namespace
}  // namespace gpuq::test
