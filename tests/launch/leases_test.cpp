// The launcher outside any gpuq job, on a fake driver's cards.

#include <unistd.h>

#include "launch/stand_ins.h"
#include "support/expect.h"
#include "support/fake_gpus.h"

namespace gpuq::test {
namespace {

class Leases : public testing::Test {
 protected:
  Leases() {
    lab.configure(fmt::format("lease_folder = '{}'", (lab.folder / "leases").native()));
    // It stays while the file `gate` exists, which is never after the test.
    lab.folder.write("gate", "");
    lab.folder.write("bin/stay", "#!/bin/sh\necho $GPUQ_GPUS >$1\nwhile [ -e gate ]; do sleep 0.05; done\n");
  }

  // The cards that a run in the background has got.
  std::string start(const std::string& line, const std::string& name) const {
    lab.shell(fmt::format("{} {} 2>{}.err &", line, name, name));
    EXPECT_TRUE(eventually([&] { return !lab.read(name).empty(); })) << lab.read(name + ".err");
    return std::string(trim(lab.read(name)));
  }

  bool all_are_free() const { return lab.shell("gpuq launch --dry-run --gpus 4 true").err.empty(); }

  StandIns lab;
  FakeGpus gpus{lab};
};

TEST_F(Leases, TwentyWrappersAtOnceNeverHoldOneCardTwice) {
  // The first to get cards keep them until every other wrapper has said that it waits.
  lab.folder.write("bin/engine", R"(#!/bin/bash
      cards=${CUDA_VISIBLE_DEVICES//,/ }
      for card in $cards; do mkdir held-$card || echo $card >>clashes; done
      echo started >&2
      while [ -e gate ]; do sleep 0.05; done
      for card in $cards; do rmdir held-$card; done
      echo $cards >>done)");
  lab.shell(R"sh(
      export MATGPU=1
      for n in {1..20}; do
        LSB_MCPU_HOSTS="n33 $((n % 4 ? 1 : 2))" lava.mvapich2.wrapper engine >$n.out 2>$n.err &
      done)sh");
  const auto shows = [&](const char* line, const char* out) {
    return eventually([&] { return lab.shell(line).out == out; });
  };
  EXPECT_TRUE(shows("grep -l . *.err | wc -l; echo held-*", "20\nheld-0 held-1 held-2 held-3\n"));
  lab.shell("rm gate");
  EXPECT_TRUE(shows("wc -l <done; wc -w <done", "20\n25\n"));
  EXPECT_EQ(lab.read("clashes"), "");
  EXPECT_EQ(lab.shell("cat *.out | grep -c '^GPU allocation instance n33:'").out, "20\n");
  EXPECT_FALSE(std::filesystem::exists(lab.home() / "gpuq.db")) << "no daemon should have started";
}

TEST_F(Leases, GoToLinkedCardsAndKeepPairsWhole) {
  EXPECT_EQ(start("gpuq launch stay", "first"), "0");
  EXPECT_EQ(start("gpuq launch --gpus 2 stay", "pair"), "2,3");
  EXPECT_THAT(lab.read("pair.err"), HasSubstr("CUDA_DEVICE_ORDER=PCI_BUS_ID CUDA_VISIBLE_DEVICES=3,0 "));
  EXPECT_THAT(lab.shell("gpuq launch --dry-run --gpus 2 true").err,
              HasSubstr("would first wait for 2 free GPUs:\n  GPU 0 is leased by a launcher"));
}

TEST_F(Leases, AndAQueueKeepOffEachOthersCards) {
  EXPECT_EQ(start("gpuq launch --gpus 2 stay", "pair"), "0,1");
  EXPECT_EQ(lab.field(lab.start({"--gpus=1"}), "gpus/0"), "2");
  EXPECT_EQ(start("gpuq launch stay", "last"), "3");
}

TEST_F(Leases, PassOverCardsThatAreBusyOrLost) {
  gpus.add_process(0, getpid());
  gpus.lose(1);
  EXPECT_EQ(lab.shell("gpuq launch printenv CUDA_VISIBLE_DEVICES").out, gpus.uuid(2) + "\n");
}

TEST_F(Leases, WaitForAProcessOutsideToLeave) {
  gpus.add_process(3, getpid());
  lab.shell("gpuq launch --gpus 4 stay all 2>err &");
  ASSERT_TRUE(
      eventually([&] { return lab.read("err").find("GPU 3 is in use by pid") != std::string::npos; }));
  EXPECT_EQ(lab.read("all"), "");
  gpus.clear();
  EXPECT_TRUE(eventually([&] { return lab.read("all") == "0,1,2,3\n"; }));
}

TEST_F(Leases, LastExactlyAsLongAsTheProgram) {
  // As tcsh does, it closes the descriptors that it inherits.
  lab.folder.write(
      "bin/tidy",
      "#!/bin/bash\nfor fd in {3..30}; do eval \"exec $fd<&-\"; done\necho $$ >pid\nexec stay $1\n");
  start("gpuq launch tidy", "tidy");
  EXPECT_FALSE(all_are_free());
  kill_now(lab.process_in("pid"));
  EXPECT_TRUE(eventually([&] { return all_are_free(); }));

  EXPECT_EQ(start("gpuq launch sh -c 'stay $0 &'", "left-behind"), "0");
  EXPECT_TRUE(eventually([&] { return all_are_free(); }));
}

TEST_F(Leases, AreNotTakenWhereTheSchedulerNamesTheCards) {
  const auto place = [&](const std::string& variables) {
    const auto out = lab.shell(variables + " gpuq launch --dry-run true").out;
    EXPECT_THAT(out, testing::EndsWith("\ntrue\n"));
    return out.substr(0, out.find(" and "));
  };
  EXPECT_EQ(place("CUDA_VISIBLE_DEVICES=1,2"), "# GPUs 0,1 (P2P)");
  EXPECT_EQ(place("CUDA_VISIBLE_DEVICES=" + gpus.uuid(3)), "# GPU 3");
  EXPECT_EQ(place("CUDA_VISIBLE_DEVICES=MIG-1f"), "# GPU MIG-1f");
  EXPECT_EQ(place("CUDA_VISIBLE_DEVICES="), "# no GPU");
  EXPECT_EQ(place("CUDA_VISIBLE_DEVICES=NoDevFiles"), "# no GPU");
  EXPECT_THAT(place("CUDA_VISIBLE_DEVICES=1,2,3,0 SLURM_JOB_GPUS=4,5,6,7"), HasSubstr("GPUs 4,5,6,7 "));
  EXPECT_FALSE(std::filesystem::exists(lab.folder / "leases"));
}

TEST_F(Leases, WithoutADriverOnlyARunThatInsistsFails) {
  gpus.break_driver();
  const auto run = lab.shell("gpuq launch printenv CUDA_VISIBLE_DEVICES");
  EXPECT_EQ(run.out, "\n");
  EXPECT_THAT(run.err, HasSubstr("warning: this machine has no GPU: "));
  EXPECT_THAT(lab.shell("gpuq launch --gpus 1 true").err,
              HasSubstr("error: the run needs 1 GPU, but this machine has 0: "));
}

}  // namespace
}  // namespace gpuq::test
