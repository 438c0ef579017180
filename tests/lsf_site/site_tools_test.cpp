#include <unistd.h>

#include "lsf_site/lsf_user.h"
#include "supervisor/lease.h"
#include "support/fake_gpus.h"

namespace gpuq::test {
namespace {

class SiteTools : public testing::Test {
 protected:
  // As the wrapper takes it where no gpuq queue gave it a card.
  os::Fd lease(int card) const { return try_lease({.uuid = gpus.uuid(card)}, "", Lessee::Launcher); }

  bool has_started_a_daemon() const { return std::filesystem::exists(lab.home()); }

  LsfUser lab;
  FakeGpus gpus{lab};
};

TEST_F(SiteTools, GpuInfoKeepsItsLayout) {
  gpus.add("sensors 0 25 30");
  gpus.add("sensors 2 71 300");
  gpus.add_process(2, getpid());
  gpus.lose(3);
  const auto run = lab.shell("gpu-info");
  EXPECT_EQ(run.out,
            "============================================================\n"
            "Device  Model                   Temperature     Utilization\n"
            "============================================================\n"
            "0       NVIDIA GeForce RTX 3090 25 C              0 %\n"
            "1       NVIDIA GeForce RTX 3090 - C               0 %\n"
            "2       NVIDIA GeForce RTX 3090 71 C             97 %\n"
            "3       -                       - C               - %\n"
            "============================================================\n");
  EXPECT_THAT(run.err, HasSubstr("GPU 2 is in use by pid"));
  EXPECT_THAT(run.err, HasSubstr("GPU 3 is lost"));
  EXPECT_EQ(lab.out("gpu-free; gpu-free --uuids"), fmt::format("0,1\n{},{}\n", gpus.uuid(0), gpus.uuid(1)));
  EXPECT_FALSE(has_started_a_daemon());
}

TEST_F(SiteTools, AnIdleCardThatIsAllocatedOrLeasedIsNotFree) {
  QueueLab colleague;
  gpus.attach(colleague);
  auto leased = lease(0);
  const auto job = colleague.start({"--gpus", "2"});
  EXPECT_EQ(lab.out("gpu-free; elim --once; elim --once --usable"), "1\n1 gpu 1 \n1 gpu 2 \n");
  EXPECT_THAT(lab.shell("gpu-info").err, HasSubstr("GPU 0 is leased by a launcher"));
  EXPECT_THAT(lab.shell("gpu-info").err, HasSubstr("GPU 3 is allocated to a job"));
  EXPECT_FALSE(has_started_a_daemon());
  EXPECT_EQ(lab.out("lsload -I gpu | awk 'NR > 1 {print $3}'"), "1.0\n");

  leased.close();
  colleague.let_go(job);
  lab.await_output("gpu-free", "0,1,2,3\n");
}

TEST_F(SiteTools, ElimReportsWhatTheLoadDaemonAsksFor) {
  EXPECT_EQ(lab.out("env -u HOME -u GPUQ_HOME LSF_RESOURCES='scratch gpu4 gpu' elim --once"),
            "2 gpu4 4 gpu 4 \n");
  EXPECT_EQ(lab.out("elim --once --name k20"), "1 k20 4 \n");
  const auto other = lab.shell("LSF_RESOURCES=scratch ELIM_ABORT_VALUE=97 elim");
  EXPECT_EQ(other.status, 97);
  EXPECT_EQ(other.out, "");
  lab.configure("[lsf]\ngpu_resources = ['k20']\n");
  EXPECT_EQ(lab.out("LSF_RESOURCES=k20 elim --once"), "1 k20 4 \n");
  EXPECT_THAT(lab.refusal("elim --name 'a b'"), HasSubstr("only letters"));
  EXPECT_THAT(lab.refusal("elim --interval 0"), HasSubstr("the least is 1s"));
}

TEST_F(SiteTools, ElimOutlivesABrokenDriverAndEndsWithItsReader) {
  const auto run = lab.shell(R"(
    cp $FAKE_NVML sound
    elim --interval 1s | {
      await() { while read -r line; do [ "$line" = "$1" ] && echo "$line" && return; done; }
      await '1 gpu 4'; echo driver 18 >>$FAKE_NVML
      await '1 gpu 0'; cp sound fresh; mv fresh $FAKE_NVML
      await '1 gpu 4'
    })");
  EXPECT_EQ(run.out, "1 gpu 4\n1 gpu 0\n1 gpu 4\n");
  EXPECT_THAT(run.err, HasSubstr("does not match the loaded driver"));
}

TEST_F(SiteTools, ElimAppendsToTheHostsLog) {
  gpus.add("load 1 38");
  lab.out("mkdir logs; elim --once --log logs");
  gpus.lose(3);
  lab.out("elim --once --log logs");
  EXPECT_EQ(lab.out("sed -E 's|^([0-9]{2}[/_:]){5}[0-9]{2}|TIME|' logs/$HOST.gpu.log"),
            "TIME,0,38,0,0,\nTIME,0,38,0,,\n");
  const auto run = lab.shell("elim --once --log missing");
  EXPECT_EQ(run.out, "1 gpu 3 \n");
  EXPECT_THAT(run.err, HasSubstr("missing/"));
}

TEST_F(SiteTools, ABrokenDriverIsNoEmptyList) {
  gpus.break_driver();
  EXPECT_THAT(lab.refusal("gpu-free"), HasSubstr("does not match the loaded driver"));
}

TEST(SimulatedSite, ACardThatTheWrapperHoldsIsNotFree) {
  const LsfUser lab;
  EXPECT_EQ(lab.out("MATGPU=1 LSB_HOSTS='n1 n1' lava.mvapich2.wrapper gpu-free"),
            "GPU allocation instance n1:0,1\nexecuting: gpu-free\n2,3\n");
}

TEST(Install, LinksWorkUnderAnyPath) {
  const LsfUser lab;
  lab.out("gpuq install 'site bin'; gpuq install 'site bin' site bjobs elim.gpu");
  EXPECT_EQ(lab.out("ls 'site bin' | xargs"),
            "bjobs elim elim.gpu gpu-free gpu-info lava.mvapich2.wrapper\n");
  EXPECT_EQ(lab.out("PATH=\"$PWD/site bin\"; gpu-free; elim.gpu --once"), "0,1,2,3\n1 gpu 4 \n");
}

TEST(Install, WarnsOfANamesakeOnceHoweverManyWaysLeadToIt) {
  const LsfUser lab;
  lab.folder.write("real/gpu-info", "the site's own");
  EXPECT_EQ(lab.out("ln -s real alias; PATH=$PWD/real:$PWD/alias:$PWD/real:$PATH\n"
                    "gpuq install bin gpu-info 2>&1 | grep -c 'there is also'"),
            "1\n");
}

TEST(Install, ReplacesNobodyElsesFile) {
  const LsfUser lab;
  lab.folder.write("bin/gpu-info", "the site's own");
  EXPECT_THAT(lab.refusal("gpuq install bin"), HasSubstr("bin/gpu-info is not gpuq's"));
  EXPECT_THAT(lab.refusal("gpuq install bin bjob"), HasSubstr("Did you mean 'bjobs'?"));
  EXPECT_THAT(lab.refusal("gpuq install bin elim./../../x"), HasSubstr("cannot be installed"));
  EXPECT_EQ(lab.out("ls bin; cat bin/gpu-info"), "gpu-info\nthe site's own");
}

}  // namespace
}  // namespace gpuq::test
