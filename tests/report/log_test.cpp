#include <fmt/format.h>

#include <random>

#include "md/mdrun_advice.h"
#include "report/report_text.h"
#include "samples.h"
#include "support/expect.h"

namespace gpuq::test {
namespace {

const Words sample_names{"gromacs-gpu.log",    "gromacs4-group-scheme.log",
                         "amber-two-gpus.out", "lammps-kokkos.log",
                         "namd2-gpu.log",      "openmm-reporter.tsv"};

template <typename Value>
std::string shown(const std::optional<Value>& value) {
  return value ? fmt::format("{:g}", static_cast<double>(*value)) : "?";
}

// Program, GPUs, steps, time step, speed and ending.
std::string gist(const md::RunLog& log) {
  return fmt::format("{} {}|{}|{}/{}|{}|{}|{}", log.engine, log.version, shown(log.gpus_used),
                     shown(log.step), shown(log.last_step), shown(log.time_step),
                     shown(md::ns_per_day({log})), name_of(log.ending));
}

Words gists(std::string_view text) {
  Words all;
  for (const auto& log : runs_in(text)) all.push_back(gist(log));
  return all;
}

TEST(Logs, EachProgramsFiguresAreRead) {
  const Words expected{
      "gromacs 2024.2|2|500000/500000|0.002|144|finished",
      "gromacs 4.6.7|0|5000/5000|0.002|8|finished",
      "amber 22|2|500000/500000|0.002|36|finished",
      "lammps 2 Aug 2023 - Update 3|2|100040/100040|0.002|86.4|finished",
      "namd 2.14|2|51000/51000|0.002|8.64|finished",
      "openmm |?|4000/4000|0.004|417|finished",
  };
  std::string job_output;
  for (std::size_t at = 0; at < expected.size(); ++at) {
    EXPECT_THAT(gists(sample(sample_names[at])), ElementsAre(expected[at]));
    job_output += "next stage\n" + sample(sample_names[at]);
  }
  EXPECT_EQ(gists(job_output), expected);
}

TEST(Logs, ARunningLogGivesProgressAndWhatSpeedItCan) {
  for (const auto& [name, cut, expected] : std::vector<std::array<std::string, 3>>{
           {"gromacs-gpu.log", "000     1000.00000", "gromacs 2024.2|2|250000/500000|0.002|144|incomplete"},
           {"amber-two-gpus.out", "000   TIME(PS) =    1000", "amber 22|2|100000/500000|0.002|?|incomplete"},
           {"lammps-kokkos.log", "040   299",
            "lammps 2 Aug 2023 - Update 3|2|50040/100040|0.002|?|incomplete"},
           {"namd2-gpu.log", "ENERGY:   51000", "namd 2.14|2|26000/51000|0.002|8.64|incomplete"},
           {"openmm-reporter.tsv", "17\n", "openmm |?|3000/4000|0.004|415|incomplete"},
       }) {
    EXPECT_THAT(gists(cut_at(sample(name), cut)), ElementsAre(expected));
  }
}

TEST(Logs, DevicesAndPeerToPeerAreRead) {
  for (const auto* name : {"gromacs-gpu.log", "amber-two-gpus.out", "namd2-gpu.log"}) {
    EXPECT_THAT(runs_in(sample(name)).at(0).devices, ElementsAre(0, 1)) << name;
  }
  EXPECT_EQ(runs_in(sample("gromacs-gpu.log")).at(0).p2p, true);
  EXPECT_EQ(runs_in(sample("amber-two-gpus.out")).at(0).p2p, true);
  EXPECT_EQ(runs_in(amber_without_p2p(2)).at(0).p2p, false);
}

TEST(Logs, AmberRanksThatEachSeeTheirOwnCardDoNotShareOne) {
  const auto log = runs_in(replaced(sample("amber-two-gpus.out"), "CUDA Device ID in use:      1",
                                    "CUDA_VISIBLE_DEVICES: 3\n| CUDA Device ID in use: 0"))
                       .at(0);
  EXPECT_EQ(log.gpus_used, 2);
  EXPECT_THAT(log.symptoms, IsEmpty());
}

TEST(Logs, LineEndsAndTheSizeOfPiecesChangeNothing) {
  for (const auto& name : sample_names) {
    const auto text = sample(name);
    const auto windows = fmt::format("\xef\xbb\xbf{}", fmt::join(split(text, '\n'), "\r\n"));
    for (const std::size_t piece : {1, 7, 100'000}) EXPECT_EQ(runs_in(windows, piece), runs_in(text)) << name;
  }
}

TEST(Logs, NoCutGivesAWrongFigureOrAFalseEnd) {
  for (const auto& name : sample_names) {
    const auto text = sample(name);
    const auto whole = runs_in(text).at(0);
    md::LogScanner scanner("run.log");
    for (const char& byte : text) {
      scanner.feed({&byte, 1});
      for (const auto& run : scanner.runs()) {
        const auto& log = run.log;
        ASSERT_LE(log.step, whole.step) << name;
        ASSERT_TRUE(log.ending == md::Ending::Incomplete || gist(log) == gist(whole)) << name << gist(log);
        ASSERT_LE(log.symptoms.size(), whole.symptoms.size()) << name;
      }
    }
  }
}

TEST(Logs, ALastLineWithNoEndCanEndTheRunButGivesNoCutNumber) {
  const TempFolder folder;
  const auto read = [&](std::string_view text) { return md::read_log(folder.write("run.log", text)).at(0); };
  for (const auto& name : sample_names)
    EXPECT_EQ(read(trim(sample(name))).ending,
              name.ends_with("tsv") ? md::Ending::Incomplete : md::Ending::Finished)
        << name;
  EXPECT_EQ(read(cut_at(sample("gromacs-gpu.log"), "\nFinished")).ns_per_day, 144);
  EXPECT_EQ(read(cut_at(sample("gromacs-gpu.log"), "4.000        0.167")).ns_per_day, std::nullopt);
  EXPECT_THAT(read(cut_at(sample("amber-two-gpus.out"), "BLED")).symptoms, IsEmpty());
}

TEST(Logs, ARestartKeepsTheInputAndCountsItsOwnSteps) {
  const auto first = cut_at(sample("gromacs-gpu.log"), "           Step           Time\n         500000");
  const auto restart = first + std::string(300, '\0') + R"(Reading checkpoint file md.cpt
  file generated by:     /usr/bin/gmx
  step:                  250000
Restarting from checkpoint, appending to previous log file.
   :-) GROMACS - gmx mdrun, 2024.2 (-:
Started mdrun on rank 0 Tue Mar  3 09:00:00 2020
)";
  const std::string end = "Performance:  50.0  0.48\nFinished mdrun on rank 0 Tue Mar  3 09:10:00 2020\n";
  const auto parts = runs_in(restart + "Step Time\n500000 1000.0\n" + end);
  ASSERT_EQ(parts.size(), 2);
  EXPECT_EQ(gist(parts[1]), "gromacs 2024.2|0|500000/500000|0.002|50|finished");
  EXPECT_EQ(md::simulated_ns({parts[1]}), 0.5);
  EXPECT_EQ(gists(restart + "Step Time\n300000 600.0\n" + end).at(1),
            "gromacs 2024.2|0|300000/500000|0.002|50|stopped");
  // The input was extended, which an appended part does not say.
  EXPECT_EQ(gists(restart + "Step Time\n700000 1400.0\n").at(1),
            "gromacs 2024.2|0|700000/?|0.002|?|incomplete");
  EXPECT_EQ(runs_in(restart.substr(0, restart.rfind("Started")) +
                    "Overriding nsteps with value passed on the command line: 100 steps\n")
                .at(1)
                .last_step,
            250100);
}

TEST(Logs, TheOldEndingThatARestartLeavesBehindIsNotItsOwn) {
  const auto [first, old_end, restart] = gromacs_restart();
  const std::string row = "Step Time\n300000 600.0\n";
  const auto before_start = restart.substr(0, restart.rfind("Started"));
  EXPECT_EQ(gists(first + before_start + old_end).at(1), "gromacs 2024.2|0|?/500000|0.002|?|incomplete");
  const auto restarted = first + restart;
  for (const auto& rest : {row + old_end, old_end + row, "Fatal error:\nDisk full\n-----\n" + row})
    EXPECT_EQ(gists(restarted + rest).at(1), "gromacs 2024.2|0|300000/500000|0.002|?|incomplete") << rest;
}

TEST(Logs, ARerunSimulatesNothingAndDoesNotTakeTheVerdict) {
  const auto log = sample("gromacs-gpu.log");
  const auto rerun = replaced(replaced(log, "-npme 1", "-rerun md.xtc"), "500000\n", "900000\n");
  const auto report = report::report_on_log("out", runs_in(log + replaced(rerun, "144.000", "9.000")), {});
  EXPECT_THAT(report.findings, IsEmpty());
  EXPECT_EQ(report.verdict.ns_per_day, 144);
  EXPECT_EQ(report.verdict.simulated_ns, 1);
}

TEST(Logs, LammpsCountsNoStepsAtAnotherTimeStep) {
  const std::string stage = "Per MPI rank memory allocation\nStep Temp\n";
  const auto log = "LAMMPS (2 Aug 2023)\nunits real\ntimestep 0.1\n" + stage +
                   "0 300\nLoop time of 1 on 1 procs for 9000 steps with 5 atoms\ntimestep 2\n" + stage +
                   "9000 300\n10000 300\n";
  EXPECT_DOUBLE_EQ(md::simulated_ns({runs_in(log).at(0)}).value(), 0.002);
}

TEST(Logs, AdviceOnMdrunsFlagsFitsThoseThatItHas) {
  using namespace md::mdrun;
  const auto run = [](const char* command, int ranks = 1, int gpus = 0) {
    return md::RunLog{.command = command,
                      .gpus_used = gpus,
                      .ranks = ranks,
                      .threads = 8,
                      .step = 120,
                      .last_step = 500,
                      .ending = md::Ending::Stopped};
  };
  for (const auto& [advice, expected] : std::vector<std::array<std::string, 2>>{
           {to_fit_cpus(run("gmx mdrun"), 4), "give mdrun `-nt 4`"},
           {to_fit_cpus(run("gmx mdrun -ntmpi 2 -ntomp 8", 2), 4),
            "give mdrun `-nt 4` in place of `-ntmpi 2 -ntomp 8`"},
           {to_fit_cpus(run("gmx mdrun -nt 16", 2, 2), 4),
            "give mdrun `-ntmpi 2 -ntomp 2` in place of `-nt 16`"},
           {to_fit_cpus(run("/opt/gmx_mpi mdrun"), 4), "give mdrun `-ntomp 4`"},
           {to_fit_cpus(run("gmx_mpi mdrun", 16, 2), 4), "use `mpirun -n 2`, and give mdrun `-ntomp 2`"},
           {to_use_gpus(run("gmx mdrun -ntmpi 1 -nb gpu -gpu_id 0", 1, 1), 2),
            "give mdrun `-ntmpi 2 -ntomp 4 -pme gpu -npme 1` in place of `-ntmpi 1 -gpu_id 0`"},
           {to_offload_pme(run("gmx mdrun -nb gpu -npme 0", 4, 4)),
            "give mdrun `-pme gpu -npme 1` in place of `-npme 0`"},
           {to_continue(run("gmx mdrun")), "give mdrun `-cpi state.cpt`"},
           {to_continue(run("gmx mdrun -deffnm md -cpi -maxh 1")), "run the same command again"},
           {to_continue(run("gmx mdrun -deffnm md -cpi npt.cpt -nsteps 500")),
            "give mdrun `-cpi md.cpt -nsteps 380` in place of `-cpi npt.cpt -nsteps 500`"},
       }) {
    EXPECT_EQ(advice, expected);
  }
}

TEST(Logs, AnotherToolsErrorIsNotTheRuns) {
  const auto output = cut_at(sample("gromacs-gpu.log"), "Performance:") +
                      ":-) GROMACS - gmx rms, 2024.2 (-:\nFatal error:\nNo such group\n";
  EXPECT_THAT(gists(output), ElementsAre(testing::EndsWith("incomplete")));
}

TEST(Logs, EachTroubleIsNamedWithItsLineAndItsFix) {
  const auto gromacs = sample("gromacs-gpu.log");
  const auto gromacs_head = cut_at(gromacs, "On host");
  const auto gromacs_going = cut_at(gromacs, "Writing checkpoint");
  const auto gromacs_on_cpus = [&](std::string_view old, std::string_view with) {
    return replaced(gromacs_head, old, with) + gromacs.substr(gromacs.find("Using 2 MPI"));
  };
  const auto cpu_update = replaced(gromacs, "coordinates on the GPU", "coordinates on the CPU");
  const auto amber = sample("amber-two-gpus.out");
  const auto lammps = cut_at(sample("lammps-kokkos.log"), "Loop time of 200");
  const auto namd = cut_at(sample("namd2-gpu.log"), "WallClock");
  const auto openmm = cut_at(sample("openmm-reporter.tsv"), "4000");
  // The log, and then its only finding's tag, a part of its quote and a part of its fix.
  for (const auto& [log, tag, quote, fix] : std::vector<std::array<std::string, 4>>{
           {replaced(gromacs_going, "1.80000e+05", "-nan"), "blow_up", "-nan", "`integrator = steep`"},
           {gromacs_going +
                "Step 9, time 1 (ps)  LINCS WARNING\nFatal error:\nToo many LINCS warnings (1000)\n",
            "blow_up", "LINCS WARNING", "`dt`"},
           {gromacs_going + "Fatal error:\ncudaMalloc failed: CUDA error #2\n"
                            "(cudaErrorMemoryAllocation): out of memory\n",
            "gpu_out_of_memory", "out of memory", "more memory"},
           {gromacs_going + "Fatal error:\nCannot write trajectory\nframe\n", "run_failed",
            "Cannot write trajectory frame", "Correct"},
           {replaced(gromacs_head, ", 2 compatible GPUs", "") +
                "Fatal error:\nCannot run on a GPU because no\nGPU is detected.\n",
            "gpu_not_detected", "no GPU", "`gpuq doctor`"},
           {replaced(gromacs, "There are",
                     "WARNING: Oversubscribing the available 4 logical CPU cores with 8 threads.\nThere are"),
            "oversubscribed", "8 threads", "`-ntomp 2` in place of `-ntomp 4`"},
           {gromacs_on_cpus("CUDA", "disabled"), "cpu_only_build", "disabled", "`gmx --version`"},
           {gromacs_on_cpus(", 2 compatible GPUs", " (GPU detection failed)"), "gpu_not_detected",
            "detection failed", "`gpuq doctor`"},
           {replaced(gromacs_on_cpus("2 compatible", "0 compatible"), "stat: compatible",
                     "stat: incompatible"),
            "gpu_not_usable", "incompatible", "GMX_CUDA_TARGET_SM"},
           {sample("gromacs4-group-scheme.log"), "gpu_not_usable", "can not use GPUs",
            "`cutoff-scheme = Verlet`"},
           {gromacs_on_cpus("-pme gpu", "-nb cpu"), "no_gpu_flags", "", "Remove `-nb cpu`"},
           {replaced(gromacs, "2 compatible", "4 compatible"), "gpus_unused", "2 GPUs selected",
            "`-ntmpi 4 "},
           {replaced(gromacs, "PME:1", "PP:1"), "pme_on_cpu", "PP:0,PP:1", "`-nb gpu`"},
           {cpu_update, "update_on_cpu", "on the CPU", "`-update gpu`"},
           {replaced(
                cpu_update, "On host",
                "Update task can not run on the GPU, because:\nVirtual sites are not supported.\nOn host"),
            "update_on_cpu", "Virtual sites", "`-update cpu`"},
           {replaced(gromacs, "500000\n", "900000\n"), "stopped_early", "", "`-cpi md.cpt`"},
           {replaced(amber, "29990.0000", "NaN"), "blow_up", "NaN", "`imin=1`"},
           {cut_at(amber, "|--------------------- INF") + amber.substr(amber.find("   1.  RES")),
            "cpu_only_build", "Executable path", "`pmemd.cuda`"},
           {amber_without_p2p(2), "p2p_disabled", "DISABLED", "`--links=p2p`"},
           {replaced(amber_without_p2p(4), "DISABLED", "DISABLED\n| (MPI tasks span multiple nodes)"),
            "p2p_disabled", "DISABLED", "one node"},
           {"cudaGetDeviceCount failed no CUDA-capable device is detected\n", "gpu_not_detected",
            "cudaGetDeviceCount", "--gres"},
           {"Error selecting compatible GPU all CUDA-capable devices are busy\n", "gpu_not_usable", "busy",
            "`gpuq gpus`"},
           {"cudaMalloc GpuBuffer::Allocate failed out of memory\n", "gpu_out_of_memory", "cudaMalloc",
            "more memory"},
           {"ERROR: Calculation halted.  Periodic box dimensions have changed too much\n", "run_failed",
            "Periodic box", "irest=1"},
           {lammps + "ERROR: Lost atoms: original 32000 current 3 (src/thermo.cpp:488)\n", "blow_up", "",
            "`timestep`"},
           {lammps + "ERROR on proc 0: Insufficient memory on accelerator\n", "gpu_out_of_memory",
            "accelerator", "more memory"},
           {"LAMMPS (2 Aug 2023)\nERROR: Cannot use -kokkos on without KOKKOS installed\n", "cpu_only_build",
            "without KOKKOS", "`lmp -h`"},
           {replaced(lammps, "up to 2", "up to 0"), "no_gpu_flags", "", "`-k on g 1 -sf kk`"},
           {namd + "ERROR: Atoms moving too fast; simulation has become unstable\n", "blow_up", "too fast",
            "`minimize 5000`"},
           {namd + "FATAL ERROR: CUDA error cudaMalloc: out of memory\n", "gpu_out_of_memory", "cudaMalloc",
            "more memory"},
           {"Info: NAMD 2.14 for Linux-x86_64-multicore\n", "cpu_only_build", "multicore", "CUDA"},
           {replaced(namd, "STEPS    500", "STEPS    1"), "frequent_output", "ENERGY OUTPUT",
            "`outputEnergies 500`"},
           {openmm + "openmm.OpenMMException: Particle coordinate is NaN.\n", "blow_up", "is NaN",
            "minimizeEnergy"},
       }) {
    const auto findings = report::report_on_log("run.log", runs_in(log), {}).findings;
    SCOPED_TRACE(fmt::format("{}: {}", tag, fix));
    EXPECT_EQ(findings.size(), 1);
    if (findings.empty()) continue;
    EXPECT_EQ(findings[0].tag, tag);
    EXPECT_THAT(findings[0].fix, HasSubstr(fix));
    if (quote.empty()) continue;
    const auto& quoted = findings[0].quotes.at(0);
    EXPECT_THAT(quoted.text, HasSubstr(quote));
    EXPECT_THAT(quoted.text, testing::StartsWith(std::string(trim(split(log, '\n').at(quoted.line - 1)))));
  }
}

TEST(Logs, HealthyOnesAndDeliberateChoicesGetNoFinding) {
  const auto gromacs = sample("gromacs-gpu.log");
  const auto cpu_update = replaced(gromacs, "coordinates on the GPU", "coordinates on the CPU");
  for (const auto& log : {
           gromacs,
           sample("amber-two-gpus.out"),
           sample("lammps-kokkos.log"),
           sample("namd2-gpu.log"),
           sample("openmm-reporter.tsv"),
           replaced(replaced(gromacs, "PME:1", "PP:1"), "-pme gpu", "-pme cpu"),
           replaced(replaced(gromacs, "PME:1", "PP:1"), "= PME", "= Reaction-Field"),
           replaced(cpu_update, "= md", "= sd"),
           replaced(sample("amber-two-gpus.out"), "   5.",
                    "Energy at 1.0 = NaN\nR M S  F L U C\nEtot = NaN\n   5."),
           replaced(gromacs, "Writing checkpoint", "Step 9, time 1 (ps)  LINCS WARNING\nWriting checkpoint"),
           replaced(amber_without_p2p(2), "DISABLED", "DISABLED\n|   NCCL support: ENABLED"),
           replaced(sample("lammps-kokkos.log"), "will use up to 2 GPU(s) per node", "package gpu 0"),
       }) {
    const auto report = report::report_on_log("run.log", runs_in(log), {});
    EXPECT_THAT(report.findings, IsEmpty()) << report_text(report);
  }
}

TEST(Logs, OnlyTheLatestRunsAndTheStartOfALongLineAreKept) {
  std::string text;
  for (int run = 1; run <= 1000; ++run) text += fmt::format("LAMMPS ({} Aug 2023)\n", run);
  const auto runs = runs_in(text + "ERROR: " + std::string(1'000'000, 'x') + "\n", 16384);
  ASSERT_EQ(runs.size(), md::max_runs);
  EXPECT_EQ(runs.back().version, "1000 Aug 2023");
  EXPECT_LT(runs.back().ending_quote.value().text.size(), 400);
}

TEST(Logs, DamageNeverCrashesOrReachesTheTerminal) {
  std::mt19937 random(5);  // NOLINT(bugprone-random-generator-seed): a failure must be repeatable.
  const Words splinters{
      "0",       "-1", "nan", "1e308", "1e-300", "999999999999999", "99999999999999999999", "\n",
      "\x1b[2J", "\"", ",",   "`",     " "};
  for (int round = 0; round < 600; ++round) {
    auto text = sample(sample_names[round % sample_names.size()]);
    for (int blow = 0; blow < 12; ++blow) {
      const auto at = std::min(text.find_first_of("0123456789", random() % text.size()), text.size());
      text.replace(at, random() % 8, splinters[random() % splinters.size()]);
    }
    const auto runs = runs_in(text);
    if (runs.empty()) continue;
    ASSERT_THAT(report_text(report::report_on_log("run.log", runs, {})), Not(HasSubstr("\x1b[2J")));
  }
}

}  // namespace
}  // namespace gpuq::test
