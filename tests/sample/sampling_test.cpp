#include <csignal>

#include "sample/sampled_lab.h"
#include "supervisor/attempt.h"
#include "support/fake_gpus.h"

namespace gpuq::test {
namespace {

using namespace std::chrono_literals;
using testing::ContainsRegex;
using testing::MatchesRegex;

TEST(Sampling, CardsAreReadWithoutADaemonAndTheHistoryOutlivesTheJob) {
  SampledLab lab;
  FakeGpus gpus(lab, 1);
  gpus.add("load 0 83\nsensors 0 71 250");
  const auto job = lab.start({"--gpus", "1"});
  kill_now(lab.daemon());
  ASSERT_TRUE(eventually([&] { return lab.history(job).value_or(JobHistory{}).samples.size() >= 2; }));
  ASSERT_TRUE(lab.comes_to(job, "gpu_utilisation_percent", "83.0"));
  EXPECT_THAT(lab.gpuq({"jobs"}).out, ContainsRegex("RAN +LOAD +NOTE\n1 .* 83%"));
  lab.let_go(job);
  ASSERT_EQ(lab.wait(job), 0);
  lab.gpuq({"daemon", "stop"});

  const auto history = lab.history(job).value();
  EXPECT_TRUE(history.complete);
  const auto card = history.samples.at(history.samples.size() - 2).cards.at(0);
  EXPECT_EQ(card.utilisation, 83);
  EXPECT_EQ(card.temperature, 71);
  EXPECT_EQ(card.power, 250);
  EXPECT_EQ(lab.field(job, "gpu_utilisation_percent"), "83.0");
  const double joules = std::stod(lab.field(job, "gpu_energy_joules"));
  EXPECT_GE(joules, 250);
  EXPECT_LE(joules, 250 * std::stod(lab.field(job, "run_seconds")));
  EXPECT_TRUE(eventually([&] { return lab.processes_named("gpuq-sampler").empty(); }));
  EXPECT_TRUE(eventually([&] { return lab.processes_named("gpuq-probe").size() <= 1; }))
      << "only the daemon's may stay";
}

TEST(Sampling, ThreadsMemoryAndWaitingForACoreAreSeen) {
  const SampledLab lab;
  lab.folder.write("spin.py", R"(
import hashlib, os, threading, time
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
block = b"x" * 2**26
def spin():
    while True: hashlib.sha256(block)
for _ in range(2): threading.Thread(target=spin, daemon=True).start()
open("spinning", "w").close()
time.sleep(600))");
  const auto job = lab.submit({}, "python3 spin.py; true");
  ProcessActivity python;
  const auto is_busy = [](const ThreadActivity& thread) {
    return thread.cpu_time > 200ms && thread.wait_time > 200ms;
  };
  ASSERT_TRUE(eventually([&] {
    for (const auto& process : lab.history(job).value_or(JobHistory{}).processes) {
      if (process.name == "python3") python = process;
    }
    return std::ranges::count_if(python.threads, is_busy) >= 2 && python.thread_count == 3;
  }));
  EXPECT_EQ(python.threads.at(2).cpus.size(), 1);
  const auto history = lab.history(job).value();
  EXPECT_GT(history.summary.peak_memory, 64 * mebibyte);
  EXPECT_GT(history.wait_time, 400ms);
  EXPECT_GE(history.summary.cpu_time, python.cpu_time);
  EXPECT_GT(history.samples.back().busy_cores, 0);
  EXPECT_GT(history.samples.back().waiting_cores, 0);
  EXPECT_EQ(lab.field(job, "gpu_utilisation_percent"), "null");
}

TEST(Sampling, WorkOnAnotherCardIsSeenEvenInAJobWithoutCards) {
  SampledLab lab;
  FakeGpus gpus(lab, 2);
  const auto job = lab.submit({}, "echo $$ >pid; CUDA_VISIBLE_DEVICES=0 exec sleep 600");
  gpus.add_process(0, 1);
  gpus.add_process(1, lab.process_in("pid").pid);
  ASSERT_TRUE(eventually([&] { return !lab.history(job).value_or(JobHistory{}).stray_cards.empty(); }));
  const auto history = lab.history(job).value();
  ASSERT_EQ(history.stray_cards.size(), 1);
  EXPECT_EQ(history.stray_cards[0].uuid, gpus.uuid(1));
  EXPECT_EQ(history.stray_cards[0].program, "sleep");
  EXPECT_THAT(history.processes.at(0).gpus, ElementsAre(1));
}

TEST(Sampling, ADriverThatHangsLeavesGapsAndHoldsNothingUp) {
  SampledLab lab;
  FakeGpus gpus(lab, 1);
  gpus.add("load 0 60");
  const auto job = lab.start({"--gpus", "1"});
  ASSERT_TRUE(lab.comes_to(job, "gpu_utilisation_percent", "60.0"));
  const auto probes = lab.processes_named("gpuq-probe").size();
  gpus.hang();
  ASSERT_TRUE(eventually([&] { return !lab.history(job)->samples.back().cards.at(0).utilisation; }));
  lab.await_samples(job, 1);
  EXPECT_LE(lab.processes_named("gpuq-probe").size(), probes);
  lab.let_go(job);
  EXPECT_EQ(lab.wait(job), 0);
  EXPECT_TRUE(lab.history(job)->complete);
  EXPECT_EQ(lab.field(job, "gpu_utilisation_percent"), "60.0");
  gpus.clear();
}

TEST(Sampling, AKilledSamplerIsReplacedAndASamplerEndsWithItsSupervisor) {
  const SampledLab lab;
  const auto bereft = lab.start({});
  lab.await_samples(bereft, 1);
  kill_now(lab.processes_named("gpuq-sampler").at(0).id);
  const auto first = lab.history(bereft).value().samples.at(0);
  lab.await_samples(bereft, 2);
  lab.let_go(bereft);
  EXPECT_EQ(lab.wait(bereft), 0);
  EXPECT_TRUE(lab.history(bereft)->complete);
  EXPECT_EQ(lab.history(bereft)->samples.at(0).ended, first.ended);

  const auto orphan = lab.start({});
  lab.await_samples(orphan, 1);
  kill_now(lab.supervisor(orphan));
  ASSERT_TRUE(lab.comes_to(orphan, "state", "interrupted"));
  EXPECT_NE(lab.field(orphan, "cpu_seconds"), "null");
  EXPECT_TRUE(eventually([&] { return lab.processes_named("gpuq-sampler").empty(); }));
}

TEST(Sampling, AStuckSamplersFiguresAreNotShownAsPresentOnes) {
  const SampledLab lab;
  const auto job = lab.start({});
  lab.await_samples(job, 1);
  const auto sampler = lab.processes_named("gpuq-sampler").at(0).id;
  os::send_signal(sampler, SIGSTOP);
  const Attempt attempt(*std::filesystem::directory_iterator(lab.home() / "attempts"));
  EXPECT_TRUE(eventually([&] {
    attempt.save_summary({.sampled = current_time() - 2h, .ns_per_day = 100});
    return lab.gpuq({"why", job}).out.find("last sampled 2h") != std::string::npos;
  }));
  EXPECT_EQ(lab.field(job, "ns_per_day"), "null");
  os::send_signal(sampler, SIGCONT);
}

TEST(Sampling, OutputThatAnEarlierJobLeftIsNotThisJobsRun) {
  const SampledLab lab;
  const auto log = source_path("tests/report/data/namd2-gpu.log").native();
  lab.folder.write("out", os::read_file(log));
  for (const auto& command : Words{"echo more", "cat " + shell_quote(log)})
    lab.gpuq({"sbatch", "--wait", "--open-mode=append", "-o", "out", "--wrap", command + "; false"});
  EXPECT_EQ(lab.field("1", "engine"), "null");
  EXPECT_EQ(lab.field("2", "engine"), "namd");
}

TEST(Sampling, JobsShowsTheProgressAndSpeedOfARealRun) {
  const SampledLab lab;
  if (lab.shell("command -v gmx").status != 0) GTEST_SKIP() << "GROMACS is not installed";
  ASSERT_EQ(lab.shell(shell_join({source_path("examples/water-box"), "box", "100000"})).status, 0);
  const auto job = lab.submit({}, "cd box; gmx mdrun -nt 1 -deffnm water");
  const auto is_shown =
      testing::Matches(ContainsRegex("PROGRESS +NS/DAY +NOTE\n1 .* running .* [0-9]+% +[0-9.]+\n"));
  EXPECT_TRUE(eventually([&] { return is_shown(lab.gpuq({"jobs"}).out); })) << lab.gpuq({"jobs"}).out;
  EXPECT_EQ(lab.field(job, "engine"), "gromacs");
  EXPECT_THAT(lab.gpuq({"metrics"}).out, HasSubstr("\ngpuq_job_simulation_speed{job_id=\"1\"} "));
}

TEST(Sampling, AJobThatEndsAtOnceIsNotSampled) {
  const SampledLab lab;
  const auto job = lab.submit({}, "true");
  ASSERT_EQ(lab.wait(job), 0);
  if (std::stod(lab.field(job, "run_seconds")) >= 1)
    GTEST_SKIP() << "the machine is too busy for a short job";
  EXPECT_EQ(lab.field(job, "sampled"), "null");
  EXPECT_FALSE(lab.history(job));
}

TEST(Sampling, SacctHasTheWholeJobsMemoryAndEnergy) {
  SampledLab lab;
  FakeGpus gpus(lab, 1);
  gpus.add("load 0 83\nsensors 0 71 2000");
  lab.folder.write("job.sh", R"sh(#!/bin/sh
for rank in 1 2; do
  python3 -c "import os, time
block = b'x' * 2**26
open('full-$rank', 'w').close()
while not os.path.exists('go'): time.sleep(0.05)" &
done
wait)sh");
  ASSERT_EQ(lab.gpuq({"sbatch", "--gpus=1", "job.sh"}).status, 0);
  ASSERT_TRUE(eventually(
      [&] { return lab.history("1").value_or(JobHistory{}).summary.peak_memory > 128 * mebibyte; }));
  lab.await_samples("1", 2);
  lab.folder.write("go", "");
  ASSERT_EQ(lab.wait("1"), 0);
  const auto field = [&](const char* name) {
    return lab.gpuq({"sacct", "-nP", "-j1.batch", "--units=M", "-o", name}).out;
  };
  EXPECT_GT(std::stod(field("MaxRSS")), 128);
  EXPECT_EQ(field("AveRSS"), field("MaxRSS"));
  EXPECT_THAT(field("ConsumedEnergy"), MatchesRegex("[0-9]+\\.[0-9]{2}K\n"));
  EXPECT_NEAR(std::stod(field("ConsumedEnergyRaw")), std::stod(lab.field("1", "gpu_energy_joules")), 0.5);
  EXPECT_THAT(field("TRESUsageInTot"),
              MatchesRegex("cpu=[0-9:]{8},energy=[0-9]+,gres/gpuutil=83,mem=[0-9.]+M\n"));
}

}  // namespace
}  // namespace gpuq::test
