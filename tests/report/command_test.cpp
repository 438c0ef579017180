#include <fmt/core.h>

#include "os/json.h"
#include "samples.h"
#include "support/expect.h"
#include "support/fake_gpus.h"
#include "support/slurm_jobs.h"

namespace gpuq::test {
namespace {

Json report_of(const Lab& lab, const std::string& subject) {
  const auto run = lab.gpuq({"report", "--json", subject});
  return run.status == 0 ? Json::parse(run.out) : Json{{"error", run.err}};
}

// Null if there is none.
Json finding_in(Json report, std::string_view tag) {
  for (const auto& finding : report["findings"]) {
    if (finding["tag"] == tag) return finding;
  }
  return {};
}

// Waits for it.
std::string await_finding(const Lab& lab, const std::string& job, std::string_view tag) {
  Json finding;
  EXPECT_TRUE(eventually([&] { return !(finding = finding_in(report_of(lab, job), tag)).is_null(); }))
      << lab.gpuq({"report", job}).out;
  return finding.dump();
}

double last_speed_in(const std::string& log) {
  constexpr std::string_view label = "\nPerformance:";
  return std::stod(log.substr(log.rfind(label) + label.size()));
}

TEST(ReportCommand, RealLogsGiveTheirExpectedFiguresAndFirstFinding) {
  const auto folder = outside_data("logs");
  if (!folder) GTEST_SKIP() << "the collection of real logs is absent";
  const Lab lab;
  const auto files = Json::parse(os::read_file(*folder / "expected.json")).at("files");
  ASSERT_FALSE(files.empty());
  for (const auto& [name, expected] : files.items()) {
    auto report = report_of(lab, *folder / name);
    report["diagnosis"] = report.at("findings").empty() ? Json("ok") : report["findings"][0]["tag"];
    for (const auto* field :
         {"engine", "version", "gpus_used", "ns_per_day", "finished", "ending", "diagnosis"}) {
      EXPECT_EQ(report.at(field), expected.at(field)) << name << ": " << field;
    }
  }
}

TEST(ReportCommand, LogsNeedNoDaemonAndCanBeCompared) {
  const Lab lab;
  lab.folder.write("gpu.log", sample("gromacs-gpu.log"));
  lab.folder.write("12", sample("gromacs4-group-scheme.log"));
  EXPECT_THAT(lab.gpuq({"report", "gpu.log"}).out,
              testing::StartsWith("gpu.log: GROMACS 2024.2 finished at 144 ns/day on 2 GPUs.\n"));
  EXPECT_THAT(lab.shell("gzip <gpu.log | zcat | gpuq report /dev/stdin").out, HasSubstr("144 ns/day"));
  EXPECT_THAT(lab.gpuq({"report", "./12", "gpu.log"}).out,
              HasSubstr("gpu.log is fastest: 144 ns/day, 18 times the speed of ./12."));
  EXPECT_THAT(lab.shell("gpuq report $PWD/12 $PWD/gpu.log").out,
              testing::StartsWith("gpu.log is fastest: 144 ns/day, 18 times the speed of 12."));
  const auto both = Json::parse(lab.gpuq({"report", "--json", "./12", "gpu.log"}).out);
  EXPECT_EQ(both["fastest"], 1);
  EXPECT_EQ(both["reports"][1]["relative_speed"], 18);
  EXPECT_EQ(both["reports"][1]["ns_per_gpu_hour"], 3);
  EXPECT_EQ(both["reports"][0]["ns_per_gpu_hour"], nullptr);
  EXPECT_FALSE(std::filesystem::exists(lab.home()));
}

TEST(ReportCommand, WhatCannotBeReportedIsRefusedWithTheReason) {
  const QueueLab lab;
  lab.submit({"--hold"}, "true");
  lab.folder.write("md.log", sample("gromacs-gpu.log"));
  for (const auto& [line, message] : std::vector<std::array<std::string, 2>>{
           {"gpuq report", "name a job by its number, or a log"},
           {"gpuq report 99", "there is no job 99"},
           {"gpuq report 1", "job 1 has not started"},
           {"gpuq report gone.log", "gone.log: No such file"},
           {"gpuq report .", "is a folder"},
           {"touch empty; gpuq report empty", "empty is empty"},
           {"gpuq report /bin/sh", "is not a log of Amber, GROMACS"},
           {"gpuq report /dev/zero", "by its first 64 MiB"},
           {"printf 'units real\\nrun 100\\n' >in.lmp; gpuq report in.lmp", "is not a log"},
           {"gzip -k md.log; gpuq report md.log.gz", "`zcat md.log.gz | gpuq report /dev/stdin`"},
           {"iconv -t UTF-16 md.log >wide.log; gpuq report wide.log", "is in UTF-16"},
       }) {
    const auto run = lab.shell(line);
    EXPECT_EQ(run.status, 1) << line;
    EXPECT_THAT(run.err, HasSubstr(message));
  }
}

TEST(ReportCommand, NamesAndLogTextAreInert) {
  const QueueLab lab;
  lab.folder.write("text", "LAMMPS (2 Aug \x1b[2J)\nERROR: \x1b]0;title\a \xff\n");
  const auto job = lab.submit({"--name", "a\x1b[2Jb"}, ": lmp; cat text");
  lab.wait(job);
  for (const auto* arguments : {"1", "1 text", "--json 1", "text"}) {
    const auto out = lab.shell(fmt::format("gpuq report {}", arguments)).out;
    EXPECT_THAT(out, HasSubstr("[2J")) << arguments;
    EXPECT_EQ(out.find_first_of("\x1b\a\xff"), std::string::npos) << out;
  }
}

TEST(ReportCommand, TheTasksOfAnArrayAreCompared) {
  const QueueLab lab;
  lab.folder.write("log1", sample("gromacs4-group-scheme.log"));
  lab.folder.write("log2", sample("amber-two-gpus.out"));
  const auto job = lab.submit({"--array", "1-2", "--name", "scan"}, ": mdrun; cat log$GPUQ_ARRAY_TASK");
  lab.wait(job);
  EXPECT_THAT(lab.gpuq({"report", job}).out,
              HasSubstr("Job 1_2 (scan) is fastest: 36 ns/day, 4.5 times the speed of Job 1_1"));
}

// Live progress and speed, and then a final speed that is the log's own.
void follow_to_the_end(const SlurmJobs& lab, const std::string& stop, const std::string& log) {
  Json report;
  ASSERT_TRUE(eventually([&] {
    report = report_of(lab, "1");
    return report["ns_per_day"] > 0 && report["progress"] > 0;
  })) << report
      << lab.read("out");
  EXPECT_EQ(report["state"], "running");
  EXPECT_TRUE(report["expected_finish"].is_string());
  const auto fix = finding_in(report, "will_not_finish").at("fix").get<std::string>();
  EXPECT_EQ(lab.shell(std::string(split(fix, '`').at(1))).err, "") << fix;
  EXPECT_GT(report_of(lab, "1")["deadline"], report["expected_finish"]);
  ASSERT_EQ(lab.shell(stop).status, 0);
  lab.wait("1");
  report = report_of(lab, "1");
  EXPECT_EQ(report["ns_per_day"], last_speed_in(lab.read(log)));
  EXPECT_EQ(report["ending"], "stopped");
  EXPECT_EQ(report["runs"].size(), 1) << report;
}

TEST(RealEngines, GromacsUnderAPlainSbatchScript) {
  const SlurmJobs lab;
  if (lab.shell("command -v gmx").status != 0) GTEST_SKIP() << "GROMACS is not installed";
  const auto made = lab.shell(fmt::format("sed 's/nstlog .*/nstlog = 5/' {} >box; bash box w 900000000",
                                          shell_quote(source_path("examples/water-box").native())));
  ASSERT_EQ(made.status, 0) << made.err;
  lab.start_batch("--time=10",
                  "cd w; gmx mdrun -deffnm water -nt 1 -pin off -nb cpu -nstlist 10 & echo $! >pid; wait");
  follow_to_the_end(lab, "kill $(cat w/pid)", "w/water.log");

  lab.batch("", "cd w; gmx mdrun -deffnm water -nt 1 -pin off -nb cpu -cpi water.cpt -nsteps 20");
  auto resumed = report_of(lab, "2");
  EXPECT_EQ(resumed["finished"], true) << resumed;
  EXPECT_EQ(resumed["ns_per_day"], last_speed_in(lab.read("w/water.log")));
  EXPECT_DOUBLE_EQ(resumed["simulated_ns"].get<double>(), 20 * 2e-6);
}

const std::string argon = R"(units real
lattice fcc 5.4
region cell block 0 4 0 4 0 4
create_box 1 cell
create_atoms 1 box
mass 1 39.948
velocity all create 60 7
pair_style lj/cut 8.5
pair_coeff 1 1 0.238 3.405
fix move all nve
)";

TEST(RealEngines, LammpsHasStoppedEarlyOnlyIfItsLastRunDid) {
  const Lab lab;
  if (lab.shell("command -v lmp").status != 0) GTEST_SKIP() << "LAMMPS is not installed";
  const std::string halt = "variable s equal step\nfix h all halt 1 v_s > 4 error ";
  for (const auto& [commands, ending] : std::vector<std::array<std::string, 2>>{
           {"run 30 every 10 NULL", "finished 30"},
           {"run 20\nrun 5 pre no post no\nrun 7 pre no\nquit", "finished 32"},
           {halt + "continue\nrun 20\nunfix h\nrun 10", "finished 15"},
           {halt + "soft\nrun 20\nrun 10", "stopped 5"},
       }) {
    lab.folder.write("argon.in", argon + commands + '\n');
    ASSERT_EQ(lab.shell("lmp -in argon.in").status, 0) << commands;
    const auto run = report_of(lab, "log.lammps").at("runs").at(0);
    EXPECT_EQ(run.at("ending").get<std::string>() + ' ' + run.at("step").dump(), ending) << commands;
  }
}

TEST(RealEngines, LammpsUnderAPlainSbatchScript) {
  const SlurmJobs lab;
  if (lab.shell("command -v lmp").status != 0) GTEST_SKIP() << "LAMMPS is not installed";
  // Its log is not flushed, so progress shows only as the buffer fills.
  lab.folder.write("argon.in", argon + R"(variable asked equal is_file(stop)
fix stop all halt 10 v_asked > 0 error soft
thermo 5
run 2000000000
)");
  lab.start_batch("--time=10", "lmp -in argon.in");
  follow_to_the_end(lab, "touch stop", "log.lammps");
}

// A shell that goes by a program's name writes the log that the program would, and stays.
std::string stand_in(std::string_view command, std::string_view log) {
  return fmt::format("exec -a {} bash -c 'cp given.log {}; sleep 600 & wait' stand-in mdrun", command, log);
}

TEST(Troubles, GromacsFindsGpusAndUsesNone) {
  SlurmJobs lab;
  const FakeGpus gpus(lab);
  lab.configure("[idle]\nwarn_after = \"1s\"\n");
  lab.folder.write("given.log", cut_at(sample("gromacs4-group-scheme.log"), "Core t"));
  lab.start_batch("--gres=gpu:1", stand_in("mdrun", "md.log"));
  EXPECT_THAT(await_finding(lab, "1", "gpu_not_usable"), HasSubstr("`cutoff-scheme = Verlet`"));
  EXPECT_TRUE(eventually(
      [&] { return await_finding(lab, "1", "gpu_not_usable").find("under 5% busy") != std::string::npos; }));
}

TEST(Troubles, SixteenRanksOnTwoCardsWithoutP2p) {
  const SlurmJobs lab;
  lab.folder.write("given.log", cut_at(amber_without_p2p(16), " NSTEP =   500000"));
  lab.start({"--gpus", "1"});
  lab.start({"--gpus", "1"});
  lab.start({"--gpus", "1"});
  lab.gpuq({"cancel", "--wait", "2"});
  const auto job = lab.submit({"--gpus", "2", "--links", "any"}, stand_in("pmemd.cuda.MPI", "mdout"));
  EXPECT_THAT(await_finding(lab, job, "oversubscribed"), HasSubstr("`mpirun -n 2 pmemd.cuda.MPI`"));
  EXPECT_THAT(await_finding(lab, job, "p2p_disabled"), HasSubstr("`--links=p2p`"));
  EXPECT_EQ(report_of(lab, job)["runs"][0]["gpus"].dump(), lab.field(job, "gpus"));
}

TEST(Troubles, AScriptThatPicksItsOwnCard) {
  SlurmJobs lab;
  const FakeGpus gpus(lab);
  lab.folder.write("given.log", cut_at(replaced(sample("amber-two-gpus.out"),
                                                "|           CUDA Device ID in use:      1\n", ""),
                                       "   5."));
  const auto job = lab.submit(
      {"--gpus", "1"},
      fmt::format("export CUDA_VISIBLE_DEVICES={}; {}", gpus.cuda_index(3), stand_in("pmemd.cuda", "mdout")));
  EXPECT_THAT(await_finding(lab, job, "wrong_gpu"), HasSubstr("and used GPU 3. The job was given GPU 0."));
}

TEST(Troubles, FourJobsOnOneCoreWithThreeThreadsOfWhichOneWorks) {
  const QueueLab lab;
  if (!std::filesystem::exists("/proc/self/schedstat")) GTEST_SKIP() << "this kernel does not count waiting";
  lab.configure("bind = false");
  lab.folder.write("work.py", R"(import os, threading, time
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
for _ in range(2): threading.Thread(target=time.sleep, args=[600], daemon=True).start()
while True: pass
)");
  for (int job = 0; job < 4; ++job) lab.submit({"--gpus", "1", "--cpus", "3"}, "exec python3 work.py");
  EXPECT_THAT(await_finding(lab, "4", "cpu_starved"), HasSubstr("`mpirun --bind-to none`"));
  EXPECT_THAT(await_finding(lab, "4", "idle_threads"),
              testing::AllOf(HasSubstr("3 threads, of which 2 are"), HasSubstr("`--cpus=1`")));
}

}  // namespace
}  // namespace gpuq::test
