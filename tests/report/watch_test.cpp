// Stand-ins for the programs are shells that go by their names, and the tests write their logs.

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <csignal>
#include <utility>

#include "md/followed_file.h"
#include "md/run_watch.h"
#include "os/spawn.h"
#include "samples.h"
#include "support/expect.h"

namespace gpuq::test {
namespace {

class Watch : public testing::Test {
 protected:
  ~Watch() override { end_programs(); }

  void begin_job(const std::string& script = "") {
    const Bytes size = std::ssize(os::try_read_file(folder_ / "out").value_or(""));
    watch_.emplace(md::WatchedJob{folder_.path(), folder_ / "out", folder_ / "out", script, md::file_clock(),
                                  size, size});
  }

  // `command` is what it seems to run. It holds `open_file` open for writing.
  void start(Words command, const std::string& open_file = "scratch") {
    command.insert(command.begin() + 1, {"-c", "echo >&4; read line", "stand-in"});
    auto ready = os::make_pipe();
    const auto out = os::open_file(folder_ / "out", O_WRONLY | O_CREAT | O_APPEND);
    const auto file = os::open_file(folder_ / open_file, O_WRONLY | O_CREAT | O_APPEND);
    programs_.push_back(os::spawn(
        {.program = "bash",
         .arguments = std::move(command),
         .descriptors =
             {{0, gate_.read.get()}, {1, out.get()}, {2, out.get()}, {3, file.get()}, {4, ready.write.get()}},
         .environment = os::Environment{{"CUDA_VISIBLE_DEVICES", "3,2"}, {"PATH", "/usr/bin:/bin"}},
         .folder = folder_.path()}));
    ready.write.close();
    std::string sign;
    ASSERT_TRUE(os::read_some(ready.read.get(), sign));
  }

  void end_programs() {
    for (const auto pid : std::exchange(programs_, {})) {
      kill(pid, SIGKILL);
      os::wait_for(pid);
    }
  }

  // Each write is stamped ten seconds after the one before.
  void append(const std::string& name, std::string_view text) {
    os::write_all(os::open_file(folder_ / name, O_WRONLY | O_CREAT | O_APPEND).get(), text);
    std::filesystem::last_write_time(folder_ / name, stamp_ += Seconds(10));
  }

  void rewrite(const std::string& name, std::string_view text) {
    os::write_file(folder_ / name, "");
    append(name, text);
  }

  std::vector<md::Run> look() {
    std::vector<os::Process> processes;
    processes.reserve(programs_.size());
    for (const auto pid : programs_) processes.push_back(os::find_process(pid).value());
    watch_->look(processes, now_ += Seconds(10));
    return watch_->runs();
  }

  // File, state and step.
  Words rows() {
    Words all;
    for (const auto& run : look()) {
      all.push_back(fmt::format("{} {} {}", Path(run.log.file).filename().native(),
                                run.running ? "running" : name_of(run.log.ending),
                                run.log.step.value_or(-1)));
    }
    return all;
  }

  const Path& folder() const { return folder_.path(); }

 private:
  TempFolder folder_;
  os::Pipe gate_ = os::make_pipe();
  std::vector<pid_t> programs_;
  std::optional<md::RunWatch> watch_;
  Time now_ = current_time();
  std::filesystem::file_time_type stamp_ = std::filesystem::file_time_type::clock::now();
};

TEST_F(Watch, RanksAreOneRunWhoseSpeedIsMeasuredAsItsLogGrows) {
  begin_job();
  for (int rank = 0; rank < 2; ++rank) start({"gmx_mpi", "mdrun", "-deffnm", "prod"});
  EXPECT_THAT(rows(), ElementsAre(" running -1"));
  const auto log = sample("gromacs-gpu.log");
  append("prod.log", cut_at(log, "   Energies"));
  EXPECT_THAT(rows(), ElementsAre("prod.log running 0"));
  append("prod.log", "Step Time\n1000 2.0\n");
  const auto run = look().at(0);
  EXPECT_EQ(run.processes, 2);
  EXPECT_EQ(run.visible_devices, "3,2");
  EXPECT_DOUBLE_EQ(md::ns_per_day(run).value(), 17.28);
  EXPECT_EQ(md::time_left(run), Seconds(4990));
  append("prod.log", log.substr(log.find("   Energies")));
  end_programs();
  EXPECT_THAT(rows(), ElementsAre("prod.log finished 500000"));
  EXPECT_EQ(md::ns_per_day(look().at(0)), 144);
}

TEST_F(Watch, WhatEarlierJobsWroteIsLeftOut) {
  const auto old_part = cut_at(sample("gromacs-gpu.log"), "           Step           Time\n         500000");
  for (const auto& [name, text] : {std::pair{"md.log", old_part}, {"out", sample("namd2-gpu.log")}}) {
    os::write_file(folder() / name, text);
    std::filesystem::last_write_time(folder() / name,
                                     std::filesystem::file_time_type::clock::now() - Seconds(5));
  }
  begin_job("gmx mdrun -cpi");
  start({"gmx", "mdrun", "-cpi"});
  append("out", "this job\n");
  EXPECT_THAT(rows(), ElementsAre(" running -1"));
  append("md.log", "Reading checkpoint file state.cpt\nstep: 250000\n");
  look();
  append("md.log",
         "Restarting from checkpoint, appending to previous log file.\n:-) GROMACS - gmx mdrun, 2024.2 "
         "(-:\nStep Time\n300000 600.0\n");
  EXPECT_THAT(rows(), ElementsAre("md.log running 300000"));
  EXPECT_EQ(md::simulated_ns(look().at(0)), 0.1);
}

TEST_F(Watch, ARestartThatWritesOverTheOldEndingIsFollowed) {
  const auto [first, old_end, restart] = gromacs_restart();
  const auto log_with = [&](std::string written) {
    written.resize(9000, '\n');
    return first + written + old_end;
  };
  begin_job();
  start({"gmx", "mdrun", "-cpi"});
  append("md.log", log_with(restart.substr(0, restart.rfind("Started"))));
  EXPECT_THAT(rows(), ElementsAre("md.log running -1"));
  rewrite("md.log", log_with(restart + "Step Time\n251000 502.0\n"));
  EXPECT_THAT(rows(), ElementsAre("md.log running 251000"));
  rewrite("md.log", log_with(restart + "Step Time\n252000 504.0\n"));
  EXPECT_DOUBLE_EQ(md::ns_per_day(look().at(0)).value(), 17.28);
}

TEST_F(Watch, TheScreenHasTheTotalOfAnExtendedRun) {
  const auto [first, old_end, restart] = gromacs_restart();
  begin_job();
  start({"gmx", "mdrun", "-cpi"});
  append("md.log", first + restart + "Step Time\n300000 600.0\n");
  append("out",
         "starting mdrun 'water'\n3000000 steps, 6000.0 ps (continuing from step 250000, 500.0 ps).\n");
  EXPECT_EQ(md::progress(look().at(0)), 0.1);
}

TEST_F(Watch, AStageThatIsKilledKeepsItsOwnSpeed) {
  const std::string stage = "Per MPI rank memory allocation\nStep Temp\n";
  begin_job();
  start({"lmp", "-in", "staged"});
  append("log.lammps", "LAMMPS (2 Aug 2023)\nunits real\n" + stage +
                           "0 300\nLoop time of 1 on 1 procs for 10 steps\nPerformance: 0.864 ns/day\n" +
                           stage + "10 300\n");
  look();
  append("log.lammps", "1010 300\n");
  look();
  end_programs();
  EXPECT_DOUBLE_EQ(md::ns_per_day(look().at(0)).value(), 8.64);
}

TEST_F(Watch, RunsThatOverwriteOneLogStaySeparateAndTheScreenFillsTheGap) {
  begin_job();
  const auto log = sample("lammps-kokkos.log");
  const auto half = cut_at(log, " 200.08");
  start({"lmp", "-in", "first"});
  append("log.lammps", half);
  append("out", half);
  EXPECT_THAT(rows(), ElementsAre("log.lammps running 50040"));
  end_programs();
  append("out", log.substr(half.size()));
  start({"lmp", "-in", "second"});
  rewrite("log.lammps", "");
  EXPECT_THAT(rows(), ElementsAre("log.lammps finished 100040", " running -1"));
  append("log.lammps", half);
  EXPECT_THAT(rows(), ElementsAre("log.lammps finished 100040", "log.lammps running 50040"));
}

TEST_F(Watch, ALogThatGoesOnUnderAnotherNameIsStillOneRun) {
  begin_job();
  const auto log = sample("lammps-kokkos.log");
  start({"lmp", "-in", "staged"}, "production.log");
  append("log.lammps", cut_at(log, "run ${steps}") + "log production.log\n");
  append("production.log", cut_at(log.substr(log.find("run ${steps}")), " 200.08"));
  EXPECT_THAT(rows(), ElementsAre("production.log running 50040"));
  EXPECT_EQ(look().at(0).log.gpus_used, 2);
  EXPECT_EQ(md::simulated_ns(look().at(0)), 0.1);
}

TEST_F(Watch, AmbersStatusFileAndItsLastWordsOnTheScreenCount) {
  begin_job();
  start({"pmemd.cuda", "-O", "-o", "eq.out", "-inf", "eq.info"});
  append("eq.out", cut_at(sample("amber-two-gpus.out"), " NSTEP =   500000"));
  look();
  rewrite("eq.info",
          " NSTEP = 200000\n| Total steps : 500000 | Completed : 200000 | Remaining : 300000\n"
          "| Average timings for all steps:\n| Elapsed(s) = 1000.0\n| ns/day = 34.56\n");
  EXPECT_THAT(rows(), ElementsAre("eq.out running 200000"));
  EXPECT_EQ(md::ns_per_day(look().at(0)), 34.56);
  append("out", "cudaMalloc GpuBuffer::Allocate failed out of memory\n");
  end_programs();
  EXPECT_THAT(rows(), ElementsAre("eq.out failed 200000"));
  EXPECT_TRUE(md::find_symptom(look().at(0).log, "gpu_out_of_memory"));
}

TEST_F(Watch, OpenFilesAndTheScreenAreSearchedWhenNoFlagNamesALog) {
  os::write_file(folder() / "simulate.py", "import openmm\n");
  begin_job();
  start({"python3", "simulate.py"}, "energies.tsv");
  append("energies.tsv", cut_at(sample("openmm-reporter.tsv"), "4000"));
  EXPECT_THAT(rows(), ElementsAre("energies.tsv running 3000"));
  end_programs();
  start({"namd3", "+p2", "run.namd"});
  append("out", cut_at(sample("namd2-gpu.log"), "ENERGY:   51000"));
  EXPECT_THAT(rows(), ElementsAre("energies.tsv incomplete 3000", "out running 26000"));
}

TEST_F(Watch, RunsTooShortToBeSeenAreFoundByTheScriptOrTheScreen) {
  std::filesystem::create_directory(folder() / "eq");
  begin_job(
      "# pmemd -o comment.out\ncd eq && mpirun -n 2 pmemd.cuda.MPI -O \\\n"
      "  -o heat.out\ngmx mdrun -deffnm $name\n");
  for (const auto* name : {"comment.out", "eq/heat.out"}) append(name, sample("amber-two-gpus.out"));
  const auto log = replaced(sample("gromacs-gpu.log"), "/work/water", folder().native());
  append("md.log", log);
  append("out", cut_at(log, "GROMACS version"));
  EXPECT_THAT(rows(), ElementsAre("heat.out finished 500000", "md.log finished 500000"));
}

TEST_F(Watch, RunsAtOnceDoNotTakeEachOthersLinesFromASharedScreen) {
  begin_job();
  const auto log = sample("lammps-kokkos.log");
  for (const auto* name : {"a.log", "b.log"}) {
    start({"lmp", "-log", name});
    append(name, cut_at(log, " 200.08"));
    append("out", cut_at(log, " 200.08"));
  }
  append("out", "ERROR: Lost atoms\n");
  append("a.log", "ERROR: Lost atoms\n");
  EXPECT_THAT(rows(), ElementsAre("a.log failed 50040", "b.log running 50040"));
}

TEST_F(Watch, OfAHugeLogOnlyBothEndsAreReadAndAPipeIsLeftAlone) {
  ASSERT_EQ(mkfifo((folder() / "log.lammps").c_str(), 0600), 0);
  begin_job("lmp -in x; gmx mdrun");
  const auto log = sample("gromacs-gpu.log");
  append("md.log", cut_at(log, "   Energies"));
  std::filesystem::resize_file(folder() / "md.log", 500 * gibibyte);
  append("md.log", "\n" + log.substr(log.find("   Energies")));
  EXPECT_THAT(rows(), ElementsAre("md.log finished 500000"));
}

}  // namespace
}  // namespace gpuq::test
