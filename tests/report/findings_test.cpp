// Jobs as their histories would show them, on the demo machine: four K20s, in P2P pairs 0-1 and 2-3.

#include <utility>

#include "machine/description.h"
#include "report/report_text.h"
#include "samples.h"
#include "support/expect.h"

namespace gpuq::test {
namespace {

using std::chrono::hours;
using std::chrono::minutes;

// To begin with, a healthy hour of Amber on two cards and two cores.
class JobFindings : public testing::Test {
 protected:
  JobFindings() {
    machine.source.clear();
    give({2, 3}, "P2P");
    add_run(sample("amber-two-gpus.out"), "2,3");
    for (int rank = 0; rank < 2; ++rank) add_process({minutes(59), Seconds(0), Seconds(7)}, {});
    history.summary = {.sampled = end, .cards = {{77, 3.6e5}, {77, 3.6e5}}, .peak_memory = gibibyte};
    history.samples = {{.ended = end, .busy_cores = 2, .waiting_cores = 0, .cards = {{77}, {77}}}};
  }

  void give(const std::vector<int>& gpus, const std::string& link) {
    job.allocation = {
        .gpus = gpus, .cpus = {8, 9}, .allowed_cpus = {8, 9}, .memory = 12 * gibibyte, .link = link};
    for (const int gpu : gpus) job.allocation->gpu_uuids.push_back(machine.gpus.at(gpu).uuid);
  }

  md::Run& add_run(const std::string& log, const std::string& visible) {
    return history.runs.emplace_back(md::Run{.log = runs_in(log).at(0),
                                             .first_seen = start,
                                             .last_seen = end,
                                             .processes = 1,
                                             .visible_devices = visible});
  }

  md::Run& set_run(const std::string& log, const std::string& visible = "2,3") {
    history.runs.clear();
    return add_run(log, visible);
  }

  // Its first thread is the one that waits.
  void add_process(const std::vector<Milliseconds>& cpu_times, Milliseconds waited,
                   const std::vector<int>& cpus = {8, 9}) {
    auto& process = history.processes.emplace_back(ProcessActivity{
        .name = "pmemd.cuda.MPI", .started = start, .last_seen = end, .cpu_time = cpu_times[0]});
    for (const auto time : cpu_times)
      process.threads.push_back({.cpu_time = time, .wait_time = std::exchange(waited, {}), .cpus = cpus});
  }

  void end_as(JobState state) {
    job.state = state;
    job.outcome =
        state == JobState::Running ? std::nullopt : std::optional(Outcome{.state = state, .ended = end});
  }

  report::Report made() const { return report::report_on_job(job, history, machine, {}, end); }

  Words tags() const {
    Words all;
    for (const auto& finding : made().findings) all.push_back(finding.tag);
    return all;
  }

  std::string text() const { return on_one_line(report_text(made())); }

  void expect_only(const std::string& tag, const Words& phrases) const {
    EXPECT_THAT(tags(), ElementsAre(tag));
    for (const auto& phrase : phrases) EXPECT_THAT(text(), HasSubstr(phrase));
  }

  const Time start{hours(480'000)};
  const Time end = start + hours(1);
  Machine machine = read_description("demo");
  JobRecord job{.id = JobId{7},
                .spec = {.name = "dna", .dialect = "slurm", .request = {.gpus = 2, .cpus = 2}},
                .state = JobState::Completed,
                .started = start,
                .outcome = Outcome{.state = JobState::Completed, .ended = end}};
  JobHistory history{.started = start, .complete = true};
};

TEST_F(JobFindings, AHealthyJobGetsAVerdictAndNoFinding) {
  EXPECT_THAT(text(), testing::StartsWith("Job 7 (dna): Amber 22 finished at 36 ns/day on 2 GPUs. "
                                          "Speed 36 ns/day 0.75 ns per GPU-hour "
                                          "Progress 100% step 500,000 of 500,000; 1 ns simulated Time 1h "
                                          "GPU-hours 2 2 GPUs GPU energy 200 Wh 200 Wh per ns "
                                          "Memory 1G at most No findings."));
  EXPECT_THAT(text(), HasSubstr("GPU 2,3 (its device 0,1), P2P on"));
}

TEST_F(JobFindings, UnknownReadingsAreNotZero) {
  history.summary.cards = {{}, {}};
  EXPECT_THAT(tags(), IsEmpty());
  EXPECT_EQ(made().verdict.energy, std::nullopt);
  EXPECT_THAT(text(), HasSubstr("2 Tesla K20m - - - -"));
}

TEST_F(JobFindings, DeviceNumbersAreMappedThroughTheRunsOwnEnvironment) {
  std::swap(machine.gpus[2].cuda_index, machine.gpus[0].cuda_index);
  for (const auto& [visible, cards] : std::vector<std::pair<std::optional<std::string>, std::vector<int>>>{
           {"0,3", {2, 3}},
           {"3,0", {3, 2}},
           {machine.gpus[3].uuid + "," + machine.gpus[2].uuid, {3, 2}},
           {std::nullopt, {2, 1}},
           {"0", {}},
           {"0,9", {}}}) {
    history.runs[0].visible_devices = visible;
    EXPECT_EQ(made().runs[0].gpus, cards) << visible.value_or("unset");
  }
}

TEST_F(JobFindings, WorkOnAnotherJobsCards) {
  history.runs[0].visible_devices = "0,1";
  history.stray_cards = {{.gpu = 0, .program = "pmemd.cuda.MPI"}};
  history.summary.cards = {{0}, {0}};
  expect_only("wrong_gpu", {"listed pmemd.cuda.MPI on GPU 0", "CUDA_VISIBLE_DEVICES=0,1, and used GPU 1",
                            "GPU 3 was 0% busy", "Remove the line"});
}

TEST_F(JobFindings, SixteenRanksOnTwoCardsWithoutP2p) {
  give({1, 2}, "far");
  set_run(amber_without_p2p(16), "1,2");
  EXPECT_THAT(tags(), ElementsAre("oversubscribed", "p2p_disabled"));
  for (const auto* phrase :
       {"16 ranks share 2 GPUs", "`mpirun -n 2 pmemd.cuda.MPI`", "\"far\"", "`#GPUQ --links=p2p`"})
    EXPECT_THAT(text(), HasSubstr(phrase));
  for (auto& row : machine.links) std::ranges::fill(row, Link{});
  EXPECT_THAT(text(),
              HasSubstr("No two cards of this machine have P2P, so run a separate simulation on each"));
}

TEST_F(JobFindings, ARunOnCpusIsAFaultOnlyIfTheCardsWereMeantForIt) {
  add_run(sample("gromacs4-group-scheme.log"), "2,3");
  EXPECT_THAT(tags(), IsEmpty()) << "beside a run on the cards";
  set_run(sample("gromacs4-group-scheme.log"));
  history.summary.cards = {{0}, {0}};
  expect_only("gpu_not_usable",
              {"at 8 ns/day on CPUs alone", "GPU 2 was 0% busy", "`cutoff-scheme = Verlet`"});
  give({}, "");
  EXPECT_THAT(tags(), IsEmpty()) << "in a job without cards";
  set_run("cudaGetDeviceCount failed\n", "");
  expect_only("gpu_not_detected", {"The job asked for no GPU. Add `--gres=gpu:1`."});
}

TEST_F(JobFindings, AShortStageOnCpusMayPrepareForOneOnTheCards) {
  auto& stage = set_run(sample("gromacs4-group-scheme.log"));
  stage.last_seen = start + minutes(1);
  add_run(sample("amber-two-gpus.out"), "2,3").first_seen = start + minutes(2);
  EXPECT_THAT(tags(), IsEmpty());
  history.runs[0].log.wall_seconds = 1e6;
  EXPECT_THAT(tags(), ElementsAre("gpu_not_usable"));
}

TEST_F(JobFindings, AFarmsSpeedIsThatOfItsFullestRound) {
  const auto on_one =
      replaced(sample("amber-two-gpus.out"), "|           CUDA Device ID in use:      1\n", "");
  set_run(on_one, "2").last_seen = start + minutes(30);
  add_run(on_one, "3").last_seen = start + minutes(30);
  add_run(on_one, "2").first_seen = start + minutes(31);
  EXPECT_THAT(tags(), IsEmpty());
  EXPECT_THAT(text(), HasSubstr("2 runs of Amber 22 at once finished at 72 ns/day in all."));
  EXPECT_EQ(made().verdict.ns_per_gpu_hour, 1.5);
}

TEST_F(JobFindings, LammpsIsOversubscribedOnlyIfItsRanksOutnumberTheCpus) {
  give({}, "");
  auto& log = set_run(
                  "LAMMPS (2 Aug 2023)\nPer MPI rank memory allocation\nLoop time of 60 on 2 procs\n"
                  "25.2% CPU use with 2 MPI tasks\nTotal wall time: 0:01:00\n")
                  .log;
  log.ranks = 2;
  EXPECT_THAT(tags(), IsEmpty());
  log.ranks = 8;
  expect_only("oversubscribed", {"25.2% CPU use", "`mpirun -n 2`"});
}

TEST_F(JobFindings, RunsThatAllTakeTheFirstCard) {
  const auto on_one =
      replaced(sample("amber-two-gpus.out"), "|           CUDA Device ID in use:      1\n", "");
  set_run(on_one);
  add_run(on_one, "3");
  EXPECT_THAT(tags(), IsEmpty());
  EXPECT_THAT(text(), HasSubstr("2 runs of Amber 22 finished at 72 ns/day in all."));
  history.runs[1].visible_devices = "2,3";
  EXPECT_THAT(tags(), IsEmpty()) << "something keeps the second card busy";
  history.summary.cards[1].utilisation = 0;
  expect_only("gpus_unused", {"at once on GPU 2", "GPU 3 was 0% busy", "`--gres=gpu:1`"});
}

TEST_F(JobFindings, ASmallSystemThatLeavesItsCardHalfIdle) {
  give({2}, "");
  auto& log = history.runs[0].log;
  log.gpus_used = log.ranks = 1;
  log.devices = {0};
  log.atoms = 23'558;
  history.summary.cards = {{35}};
  history.samples[0].cards = {{35}};
  expect_only("room_on_gpu", {"23558 atoms kept GPU 2 only 35% busy", "--per-gpu"});
  log.atoms = 1'000'000;
  EXPECT_THAT(tags(), IsEmpty());
  log.atoms = 23'558;
  history.runs[0].last_seen = start + minutes(20);
  EXPECT_THAT(tags(), IsEmpty()) << "the card may have been busy while the run lasted";
}

TEST_F(JobFindings, AnIdleCardWithNoKnownReason) {
  history.runs.clear();
  history.summary.cards[1].utilisation = 1;
  expect_only("idle_gpu",
              {"No MD program was seen", "GPU 3 was 1% busy, on average over 1h", "`--gres=gpu:1`"});
  end_as(JobState::Running);
  EXPECT_THAT(tags(), IsEmpty());
  history.summary.cards[1].idle_since = end - minutes(20);
  expect_only("idle_gpu", {"GPU 3 was under 5% busy for the last 20m"});
}

TEST_F(JobFindings, OneOfFourJobsPinnedToOneCore) {
  history.processes.clear();
  add_process({minutes(15), Seconds(0), Seconds(7)}, minutes(45), {0});
  expect_only("cpu_starved", {"75% of its time waiting", "pinned to CPU 0, but the job was given CPUs 8-9",
                              "`mpirun --bind-to none`"});
  history.processes[0].threads[0].cpus = {8, 9};
  expect_only("cpu_starved", {"Other work ran on its CPUs 8-9"});
}

TEST_F(JobFindings, FarMoreBusyThreadsThanCpus) {
  history.runs.clear();
  history.processes.clear();
  for (int worker = 0; worker < 8; ++worker) add_process({minutes(15)}, minutes(45));
  expect_only("oversubscribed", {"On 2 CPUs, 8 busy threads", "`--ntasks=8 --cpus-per-task=1`"});
  history.processes.clear();
  set_run(sample("gromacs-gpu.log"));
  expect_only("oversubscribed",
              {"2 ranks of 4 threads, in a job with 2 CPUs", "`-ntomp 1` in place of `-ntomp 4`"});
}

TEST_F(JobFindings, OnASimulatedMachineThreadsAreFittedToTheCpusThatExist) {
  machine.source = "demo";
  job.allocation->allowed_cpus = numbers_below(8);
  history.runs.clear();
  history.processes.clear();
  for (int worker = 0; worker < 8; ++worker) add_process({minutes(15)}, minutes(45), {0, 1});
  expect_only("oversubscribed", {"On 2 CPUs, 8 busy threads", "fewer real CPUs", "OMP_NUM_THREADS=2"});
  history.processes.clear();
  set_run(replaced(sample("gromacs-gpu.log"), "There are",
                   "WARNING: Oversubscribing the available 4 logical CPU cores with 8 threads.\nThere are"));
  expect_only("oversubscribed", {"fewer real CPUs", "`-ntomp 2` in place of `-ntomp 4`"});
}

TEST_F(JobFindings, ThreeThreadsOfWhichOneWorks) {
  history.processes.pop_back();
  history.samples[0].busy_cores = 1;
  job.spec.request.cpus = 1;
  EXPECT_THAT(tags(), IsEmpty());
  job.spec.request.cpus = 3;
  job.spec.dialect = "lsf";
  expect_only("idle_threads",
              {"has 3 threads, of which 2 are nearly always asleep", "59m, 7s, 0s", "`-n 1`"});
}

TEST_F(JobFindings, MoreCpusAndMemoryThanItUses) {
  job.spec.request.cpus = 16;
  expect_only("cpus_unused", {"asks for 16 CPUs", "`--ntasks=2 --cpus-per-task=1`"});
  job.spec.request = {.memory = 64 * gibibyte};
  expect_only("memory_unused", {"asks for 64G, and has used at most 1G", "`--mem=2G`"});
  job.outcome->peak_memory = 40 * gibibyte;
  EXPECT_THAT(tags(), IsEmpty()) << "a spike between two samples";
  end_as(JobState::OutOfMemory);
  expect_only("out_of_memory", {"`--mem=24G`"});
}

TEST_F(JobFindings, ARunThatWillNotFinishInTime) {
  auto& run = set_run(cut_at(sample("amber-two-gpus.out"), " NSTEP =   500000"));
  run.running = true;
  run.steps_per_second = 100'000.0 / 3600;
  end_as(JobState::Running);
  job.spec.time_limit = hours(6);
  EXPECT_THAT(tags(), IsEmpty());
  EXPECT_THAT(text(),
              testing::ContainsRegex("is running at 4.8 ns/day.*Finish in 4h .*, 1h before the time limit"));
  job.spec.time_limit = hours(2);
  expect_only("will_not_finish",
              {"3h too soon", "`gpuq scontrol update JobId=7 TimeLimit=6:00:00`", "`--time=6:00:00`"});
  job.spec.time_limit = hours(1);
  end_as(JobState::TimedOut);
  expect_only("timed_out",
              {"was cut short", "80% of the steps would take 4h", "irest=1", "`--time=6:00:00`"});
}

TEST_F(JobFindings, OpenMmWithNoProgressColumnIsTakenAtItsExitStatus) {
  set_run("#\"Step\",\"Speed (ns/day)\"\n1000,0\n2000,400\n");
  EXPECT_THAT(text(), HasSubstr("OpenMM ran at 400 ns/day. Speed"));
  end_as(JobState::Cancelled);
  EXPECT_THAT(text(), HasSubstr("OpenMM was cut short"));
}

TEST_F(JobFindings, AFailureThatNoLogExplains) {
  end_as(JobState::Failed);
  job.outcome->exit_code = 139;
  const auto cut = cut_at(sample("amber-two-gpus.out"), " NSTEP =   500000");
  set_run(cut);
  expect_only("job_failed", {"exit code was 139", "log just ends", "`gpuq logs 7`"});
  set_run(cut + " Etot = NaN\n");
  EXPECT_THAT(tags(), ElementsAre("blow_up"));
}

TEST_F(JobFindings, AComparisonNamesTheFastestAndTheThriftiest) {
  const auto two = made();
  give({2}, "");
  job.id = JobId{8};
  history.runs[0].log.ns_per_day = 27;
  const auto one = made();
  history.runs.clear();
  job.id = JobId{9};
  const auto comparison = report::compare({made(), one, two});
  EXPECT_THAT(
      comparison.conclusions,
      ElementsAre(
          "Job 7 (dna) is fastest: 36 ns/day, 1.33 times the speed of Job 8 (dna).",
          "Job 8 (dna) gets the most from a GPU: 1.12 ns per GPU-hour. 2 such runs side by side would "
          "give 54 ns/day from the GPUs of Job 7 (dna)."));
  EXPECT_THAT(comparison.relative_speed, ElementsAre(std::nullopt, 1.0, 36.0 / 27));
  EXPECT_THAT(comparison.notes, ElementsAre("Job 9 (dna) has no speed to compare."));
  set_run(sample("gromacs4-group-scheme.log")).log.ns_per_day = 100;
  EXPECT_EQ(report::compare({made(), one, two}).thriftiest, 1) << "the first left its card idle";
}

TEST(LogReport, ALogWithNoSpeedYetSaysWhereItHasRun) {
  const auto headline_with = [&](std::optional<int> gpus) {
    return report_text(report::report_on_log("md.log", {{.engine = "gromacs", .gpus_used = gpus}}, Time{}));
  };
  EXPECT_THAT(headline_with(0), HasSubstr("GROMACS has run so far on CPUs alone."));
  EXPECT_THAT(headline_with(std::nullopt), HasSubstr("GROMACS has not finished."));
}

}  // namespace
}  // namespace gpuq::test
