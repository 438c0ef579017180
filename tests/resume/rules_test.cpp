// What `--continue` decides without running anything.

#include "job/segments.h"
#include "os/program.h"
#include "stages/script_stages.h"
#include "supervisor/segment.h"
#include "support/expect.h"
#include "support/lab.h"

namespace gpuq::test {
namespace {

using namespace std::chrono_literals;

// Each @ is where `gpuq stage` belongs.
void expect_marks(const std::string& wanted) {
  std::string script;
  std::string marked;
  for (const char letter : wanted) {
    if (letter != '@') script += letter;
    marked += letter == '@' ? shell_quote(os::program_path().native()) + " stage " : std::string(1, letter);
  }
  EXPECT_EQ(stages::with_stages_marked(script), marked);
}

TEST(ScriptStages, RunsAndPreparationsAreMarkedWhereverACommandMayStart) {
  expect_marks("@gmx mdrun -deffnm md >log 2>&1 && @/opt/bin/gmx_d -quiet grompp &\nwait");
  expect_marks("OMP_NUM_THREADS=2 A=\"x y\" @mpirun -np $(nproc) \\\n  gmx_mpi mdrun | tee log");
  expect_marks("for i in 1 2; do (cd $i; time @srun -n1 \"$GMX\" mdrun); done");
  expect_marks("if ! @$MDRUN -deffnm md; then exit; fi; echo SOL | @gmx genion -p top");
  expect_marks("run() { exec @pmemd.cuda -O; }\ncase $1 in mdrun) @mdrun_mpi -v;; esac");
  expect_marks("# it's a comment\necho \"it's $(date)\" ${#list}; @gmx mdrun");
}

TEST(ScriptStages, WhatOnlyLooksLikeARunIsLeftAlone) {
  expect_marks("# gmx mdrun\necho gmx mdrun 'a\ngmx mdrun' \"b; gmx mdrun\"\nwhich mdrun");
  expect_marks(
      "cat >next.sh <<END\ngmx mdrun\nEND\nline=\"gmx mdrun\"; words=(gmx mdrun); v=$(gmx mdrun -version)");
  expect_marks("srun gpuq launch gmx mdrun; gpuq stage gmx grompp; lava.mvapich2.wrapper gmx mdrun");
  expect_marks("gmx energy -f md.edr >out; gmx help mdrun; echo 'never closed");
}

TEST(ContinueOptions, WhatCouldNotBeContinuedIsRefusedAtSubmission) {
  const Lab lab;
  for (const auto& [script, cause] : std::map<std::string, std::string>{
           {"#SBATCH --no-requeue\ngmx mdrun", "--no-requeue forbids"},
           {"#SBATCH --signal=B:USR1@60\ngmx mdrun", "cannot go with --signal"},
           {"#BSUB -wa URG -wt 2\ngmx mdrun", "cannot go with --signal or -wa"},
           {"#GPUQ --time 1m --continue-lead 1m\ngmx mdrun", "leaves nothing of the time limit"},
           {"#GPUQ --continue-signal USR1\n./a.out", "need --continue-file"},
           {"#GPUQ --continue-signal KILL\n./a.out", "no signal that a program can act on"},
           {"gmx mdrun\nmpirun lmp -in melt", "line 4: gpuq cannot continue lmp by itself"},
           {"apptainer exec md.sif gmx mdrun", "line 3: gpuq cannot continue a run behind apptainer"},
           {"gmx mdrun\nmpirun gmx_mpi mdrun -noconfout", "line 4: with -noconfout"},
           {"gpuq launch gmx mdrun -cpnum", "line 3: with -cpnum"},
           {"$MDRUN -deffnm md -cpt -1", "line 3: a negative -cpt"},
           {"gmx grompp\n./run.sh", "finds no GROMACS or Amber run"}}) {
    const auto run = lab.gpuq({"check", "-"}, "#!/bin/bash\n#GPUQ --continue\n" + script);
    EXPECT_EQ(run.status, 1) << script;
    EXPECT_THAT(run.err, HasSubstr(cause));
  }
  const auto accepted = lab.gpuq({"check", "-"}, "#BSUB -o out\n#GPUQ --continue\ngmx mdrun");
  EXPECT_EQ(accepted.status, 0);
  EXPECT_THAT(accepted.err, HasSubstr("the job has no time limit"));
}

TEST(ContinueOptions, AFileThatEachSegmentWouldEmptyGetsANotice) {
  const Lab lab;
  const auto notices = [&](const std::string& line) {
    const auto run = lab.gpuq({"check", "-"}, "#!/bin/bash\n#GPUQ --continue\ngmx mdrun\n" + line);
    EXPECT_EQ(run.status, 0) << run.err;
    return run.err;
  };
  for (const auto* line : {"gpuq stage ./build > topol.top", "gmx grompp 2>log", "gmx mdrun >& log"})
    EXPECT_THAT(notices(line), HasSubstr("line 4: `>` empties its file")) << line;
  for (const auto* line : {"gmx mdrun >>log 2>&1", "gmx mdrun -rerun md.xtc -noconfout &> /dev/null",
                           "gpuq stage sh -c './build >topol.top'"})
    EXPECT_THAT(notices(line), Not(HasSubstr("empties its file"))) << line;
}

TEST(ContinueOptions, TheLeadSuitsShortLimitsAndLongOnes) {
  EXPECT_EQ(lead_for({}, 4s), 2s);
  EXPECT_EQ(lead_for({}, 20s), 5s);
  EXPECT_EQ(lead_for({}, 30min), 3min);
  EXPECT_EQ(lead_for({}, 48h), 10min);
  EXPECT_EQ(lead_for({.lead = 1h}, 48h), 1h);
  EXPECT_EQ(lead_for({.lead = 1h}, 30min), 3min);
}

TEST(Segments, HundredsAreKeptInABoundedRecordWithTheirSums) {
  JobRecord job;
  for (int run = 0; run < 500; ++run) {
    const Time started{run * 2h};
    add_earlier_run(job, {.started = started,
                          .outcome = {.ended = started + 1h, .cpu_time = 1min},
                          .token = std::to_string(run),
                          .summary = JobSummary{.simulated_ns = 2}});
  }
  Milliseconds time{};
  Milliseconds cpu_time{};
  double simulated_ns = 0;
  for (const auto& run : job.earlier_runs) {
    time += run.outcome.ended - run.started;
    cpu_time += *run.outcome.cpu_time;
    simulated_ns += *run.summary->simulated_ns;
  }
  EXPECT_EQ(job.earlier_runs.size(), most_earlier_runs);
  EXPECT_EQ(times_requeued(job), 500);
  EXPECT_EQ(first_token(job), "0");
  EXPECT_EQ(time, 500h);
  EXPECT_EQ(cpu_time, 500min);
  EXPECT_EQ(simulated_ns, 1000);
}

}  // namespace
}  // namespace gpuq::test
