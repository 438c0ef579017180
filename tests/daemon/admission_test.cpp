#include "daemon/core_lab.h"

namespace gpuq::test {
namespace {

class Admission : public CoreLab {
 protected:
  Admission() {
    lab.configure(R"(
      [partitions.short]
      time_limit = "1h"
      gpus = [2, 3]
      [partitions.long]
      default = true
      max_gpus = 1
      [partitions.cpu]
      gpus = []
    )");
  }
};

TEST_F(Admission, APartitionGivesItsCardsAndItsTimeLimit) {
  const auto ended = wait(submit("true", {.queue = "short", .request = {.gpus = 1}}));
  EXPECT_THAT(ended.allocation->gpus, ElementsAre(2));
  EXPECT_EQ(ended.spec.time_limit, std::chrono::hours(1));
  EXPECT_EQ(record(submit("true")).spec.queue, "long");
  EXPECT_EQ(record(submit("true", {.queue = "cpu,long,short", .request = {.gpus = 2}})).spec.queue, "short");
}

TEST_F(Admission, WhatAPartitionForbidsIsRefused) {
  EXPECT_THAT([&] { submit("true", {.queue = "gpu"}); },
              fails_with("no partition 'gpu', only short, long, cpu"));
  EXPECT_THAT([&] { submit("true", {.queue = "short", .time_limit = Seconds(3601)}); },
              fails_with("allows 1h"));
  EXPECT_THAT([&] { submit("true", {.request = {.gpus = 2}}); }, fails_with("'long' allows 1"));
  EXPECT_THAT([&] { submit("true", {.queue = "cpu", .request = {.gpus = 1}}); },
              fails_with("'cpu' allows 0"));

  const auto id = submit("gate", {.queue = "short"});
  EXPECT_THAT([&] { queue->amend({.name = "new", .time_limit = Seconds(7200)}, {parse_job_ref(id)}); },
              fails_with("allows 1h"));
  EXPECT_EQ(record(id).spec.name, "");
}

TEST_F(Admission, AMisspeltPartitionIsRecognised) {
  EXPECT_THAT(lab.shell("gpuq sbatch -p shrot --wrap true").err, HasSubstr("--partition=short"));
  EXPECT_THAT(lab.shell("gpuq submit -q shrot true").err, HasSubstr("Override it with --queue=short."));
}

TEST_F(Admission, TheCommandLinesQueueOverridesGpuqLinesWhichOverrideADialects) {
  lab.folder.write("slurm.sh", "#!/bin/sh\n#SBATCH -p elsewhere\n#GPUQ -q short\ntrue\n");
  lab.folder.write("lsf.sh", "#!/bin/sh\n#BSUB -q elsewhere\n#GPUQ --queue=short\ntrue\n");
  lab.environment["LSB_DEFAULTQUEUE"] = "short";
  int job = 0;
  for (const auto& [command, name] : {std::pair{"submit -q cpu true", "cpu"},
                                      {"submit slurm.sh", "short"},
                                      {"submit lsf.sh", "short"},
                                      {"submit -q cpu slurm.sh", "cpu"},
                                      {"submit --queue cpu lsf.sh", "cpu"},
                                      {"sbatch -p cpu slurm.sh", "cpu"},
                                      {"bsub -q cpu <lsf.sh", "cpu"},
                                      {"bsub true", "short"}}) {
    ASSERT_EQ(lab.shell(fmt::format("gpuq {}", command)).status, 0) << command;
    EXPECT_EQ(record(std::to_string(++job)).spec.queue, name) << command;
  }
}

TEST_F(Admission, AJobIsNamedAfterWhatGpuqRunsForIt) {
  int job = 0;
  for (const auto& [command, name] : {std::pair{"gpuq launch gmx mdrun", "gmx"},
                                      {"$(which gpuq) launch --gpus 1 -n2 -- bin/lmp -in in", "lmp"},
                                      {"gpuq stage gpuq launch sander", "sander"},
                                      {"gpuq farm --gpus 2 list", "farm"},
                                      {"gpuq launch", "launch"},
                                      {"gpuq --version", "gpuq"},
                                      {"echo launch gmx", "echo"}}) {
    ASSERT_EQ(lab.shell(fmt::format("gpuq submit --hold {}", command)).status, 0) << command;
    EXPECT_EQ(record(std::to_string(++job)).spec.name, name) << command;
  }
}

TEST_F(Admission, TheWholeMachineIsEveryCoreAndThePartitionsCards) {
  const auto given =
      wait(submit("true", {.queue = "short", .request = {.whole_machine = true}})).allocation.value();
  EXPECT_EQ(given.cpus.size(), 32);
  EXPECT_THAT(given.gpus, ElementsAre(2, 3));
}

TEST_F(Admission, ATrialLeavesNoJob) {
  auto trial = job("true");
  trial.trial = true;
  EXPECT_EQ(queue->submit(trial).queue, "long");
  EXPECT_EQ(submit("true"), "1");
}

}  // namespace
}  // namespace gpuq::test
