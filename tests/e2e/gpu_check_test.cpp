// Runs scripts/gpu-check on a fake driver. That tests the script, and says nothing of real cards.

#include "mps/control.h"
#include "support/expect.h"
#include "support/fake_gpus.h"

namespace gpuq::test {
namespace {

class GpuCheck : public testing::Test {
 protected:
  GpuCheck() {
    // One idle card needs only one core.
    gpus.add_process(1, 1);
    gpus.add_process(2, 1);
    lab.environment["TMPDIR"] = lab.folder.path();
    lab.folder.write("bin/nvidia-smi", R"(#!/bin/sh
case $1 in
  topo) printf 'GPU0 GPU1 GPU2\nGPU0 X PIX SYS\nGPU1 PIX X SYS\nGPU2 SYS SYS X\n' ;;
  *=uuid) awk '/^card/ { print $3 }' "$FAKE_NVML" ;;
  *=uuid,utilization.gpu) awk -v load="${SMI_LOAD:-97}" '/^card/ { print $3 ", " load }' "$FAKE_NVML" ;;
  *=memory.total) awk '/^card/ { print 24576 }' "$FAKE_NVML" ;;
  *) awk '/^card/ { printf "%s, %s, 0000FA4E:%X:00.0, NVIDIA GeForce RTX 3090\n", $2, $3, $5 }' "$FAKE_NVML" ;;
esac | sed "$SMI_EDIT"
)");
    lab.environment["PATH"].insert(0, (lab.folder / "bin").native() + ":");
  }

  void install_mps() const {
    std::filesystem::copy(source_path("tests/mps/stand_in") / mps::control_program, lab.folder / "bin",
                          std::filesystem::copy_options::skip_existing);
  }

  test::Run check() const {
    if (mps::find_control_program()) install_mps();  // The real one must not be given fake cards.
    return lab.shell(shell_join({source_path("scripts/gpu-check"), build_path("")}));
  }

  void expect_failure(const std::string& complaint) const {
    const auto run = check();
    EXPECT_EQ(run.status, 1) << run.err;
    EXPECT_THAT(run.out, testing::ContainsRegex("FAILED .*" + complaint));
  }

  Lab lab;
  FakeGpus gpus{lab, 3};
};

TEST_F(GpuCheck, PassesOnASoundDriverAndLeavesBusyCardsAlone) {
  gpus.clear();
  gpus.add_process(1, 1);
  install_mps();
  const auto run = check();
  if (run.out.find("2 cards need a core each") != std::string::npos)
    GTEST_SKIP() << "this machine has one core";
  EXPECT_EQ(run.status, 0) << run.out << run.err;
  EXPECT_THAT(run.out, HasSubstr("on each of 2 idle card(s)"));
  EXPECT_THAT(run.out, HasSubstr("did nothing was flagged"));
  EXPECT_THAT(run.out, HasSubstr("gpu-check passed"));
  EXPECT_THAT(run.out, Not(testing::ContainsRegex("skipped +(links|utilisation|MPS|two MPS)")));
  EXPECT_THAT(run.out, HasSubstr("one went on when the other was cancelled"));
}

TEST_F(GpuCheck, PassesWithOneCardThatReportsNoLoad) {
  lab.environment["SMI_LOAD"] = "[N/A]";
  const FakeGpus one(lab, 1);
  const auto run = check();
  EXPECT_EQ(run.status, 0) << run.out << run.err;
  EXPECT_THAT(run.out, HasSubstr("skipped  links"));
  EXPECT_THAT(run.out, HasSubstr("skipped  utilisation"));
  EXPECT_THAT(run.out, HasSubstr(mps::find_control_program() ? "skipped  two MPS jobs" : "skipped  MPS"));
}

TEST_F(GpuCheck, FailsWhenRunsMissTheirMpsDaemon) {
  lab.environment["SMI_LOAD"] = "[N/A]";
  lab.environment["FAKE_MPS_FAULT"] = "aloof";
  install_mps();
  expect_failure("not both clients of its MPS server");
}

TEST_F(GpuCheck, SaysThatItCheckedNothingWithoutACard) {
  const FakeGpus none(lab, 0);
  const auto run = check();
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.out, testing::StartsWith("gpu-check checked nothing"));
}

TEST_F(GpuCheck, FailsWhenNvidiaSmiDisagrees) {
  for (const auto& [edit, complaint] : {std::pair{"s/3090/4090/", "different cards"},
                                        {"s/24576/24000/", "memory"},
                                        {"s/PIX/NV4/", "links"},
                                        {"d", "lists none"}}) {
    lab.environment["SMI_EDIT"] = edit;
    expect_failure(complaint);
  }
}

TEST_F(GpuCheck, FailsWhenAJobComputesOnAnotherCard) {
  gpus.add("cuda unordered");
  expect_failure("single-. did not compute on the cards that it was given");
}

TEST_F(GpuCheck, FailsWhenACpuJobSeesACard) {
  gpus.add("cuda unmasked");
  expect_failure("cpu-only did not compute on the cards that it was given");
}

TEST_F(GpuCheck, FailsWhenTheFenceHidesNoCard) {
  lab.environment["SMI_LOAD"] = "[N/A]";
  gpus.add("cuda unfenced");
  const auto run = check();
  if (run.out.find("skipped  the fence") != std::string::npos) GTEST_SKIP() << "this needs root";
  EXPECT_THAT(run.out, HasSubstr("FAILED   the job fenced-0 did not compute on the cards that it was given"));
}

TEST_F(GpuCheck, FailsWhenAForeignProcessIsNotAvoided) {
  gpus.add("cuda unlisted");
  expect_failure("given the card of a process outside the queue");
}

TEST_F(GpuCheck, FailsWhenAWorkingCardReadsAsIdle) {
  gpus.add("load 0 0");
  expect_failure("shows a load of 97%, but gpuq does not");
}

TEST_F(GpuCheck, FailsWhenARestingJobIsNotFlagged) {
  gpus.add("load 0 97");
  expect_failure("does nothing was not flagged");
}

}  // namespace
}  // namespace gpuq::test
