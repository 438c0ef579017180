#include "support/expect.h"
#include "support/queue_lab.h"

namespace gpuq::test {
namespace {

using testing::ContainsRegex;

// What a job with these options prints for `line`.
std::string printed_by(const Lab& lab, const std::string& options, const std::string& line) {
  const auto run =
      lab.shell(fmt::format("gpuq sbatch -W -o printed {} --wrap={}", options, shell_quote(line)));
  EXPECT_EQ(run.status, 0) << run.err << lab.read("printed");
  return lab.read("printed");
}

TEST(SbatchOptions, CpusAndMemoryFollowTheGpus) {
  const QueueLab lab;
  EXPECT_EQ(printed_by(lab, "--gres=gpu:2 --cpus-per-gpu=4 --mem-per-gpu=1G",
                       "echo $SLURM_CPUS_ON_NODE $GPUQ_CPU_COUNT $SLURM_MEM_PER_GPU"),
            "8 8 1024\n");
  EXPECT_THAT(lab.gpuq({"show", "1"}).out, ContainsRegex("Memory.* 2G"));
}

TEST(SbatchOptions, MemoryForEachCpuCountsAllThatTheJobIsToldOf) {
  for (const char* options : {"--gres=gpu:2", "-c3", "-n2 --ntasks-per-core=1", "-n4 --hint=nomultithread"}) {
    const QueueLab lab;
    EXPECT_EQ(printed_by(lab, fmt::format("{} --mem-per-cpu=1G", options),
                         "echo $SLURM_CPUS_ON_NODE $SLURM_MEM_PER_CPU"),
              "4 1024\n");
    EXPECT_THAT(lab.gpuq({"show", "1"}).out, ContainsRegex("Memory.* 4G")) << options;
  }
}

TEST(SbatchOptions, WithoutMultithreadingEachCpuGetsACore) {
  const Lab lab;
  EXPECT_EQ(printed_by(lab, "-n3 --hint=nomultithread", "echo $SLURM_CPUS_ON_NODE $GPUQ_CPU_COUNT"), "3 6\n");
  EXPECT_EQ(printed_by(lab, "-n4 --ntasks-per-core=1", "echo $GPUQ_CPU_COUNT"), "8\n");
  EXPECT_EQ(printed_by(lab, "-n4 --threads-per-core=2", "echo $GPUQ_CPU_COUNT"), "4\n");
}

TEST(SbatchOptions, ExclusiveTakesTheWholeMachine) {
  EXPECT_THAT(printed_by(Lab(), "--exclusive", "echo $SLURM_CPUS_ON_NODE $SLURM_GPUS_ON_NODE"),
              testing::EndsWith("\n32 4\n"));
}

TEST(SbatchOptions, EachTaskOfAnArrayHasItsFileAndWaitGivesTheWorstCode) {
  const Lab lab;
  lab.folder.write("job.sh", R"(#!/bin/bash
#SBATCH --array=1-7:3%1
echo $SLURM_ARRAY_JOB_ID $SLURM_ARRAY_TASK_{ID,COUNT,MIN,MAX,STEP} | tr -d '\n'
exit $((SLURM_ARRAY_TASK_ID % 7))
)");
  EXPECT_EQ(lab.gpuq({"sbatch", "--wait", "job.sh"}).status, 4);
  EXPECT_EQ(lab.read("slurm-1_4.out"), "1 4 3 1 7 3");
  EXPECT_EQ(lab.gpuq({"submit", "--wait", "job.sh"}).status, 4);
  EXPECT_EQ(lab.read("slurm-4_7.out"), "4 7 3 1 7 3");
}

TEST(SbatchOptions, GpuqsOwnArrayRunsAfterItsPredecessor) {
  const QueueLab lab;
  const auto first = lab.start({}, "", "echo done > first");
  const auto array = lab.submit({"--array=2-3", "--after", first}, "echo $GPUQ_ARRAY_TASK $(cat first)");
  lab.let_go(first);
  ASSERT_EQ(lab.wait(array), 0);
  EXPECT_EQ(lab.output(array + "_3"), "3 done\n");
}

TEST(SbatchOptions, AJobWhoseDependencyFailsIsCancelledIfItAsks) {
  const QueueLab lab;
  lab.gpuq({"sbatch", "--wrap=exit 1"});
  lab.gpuq({"sbatch", "-d", "afterok:1", "--kill-on-invalid-dep=yes", "--wrap=true"});
  EXPECT_EQ(printed_by(lab, "-d 'afterok:1?afternotok:1'", "echo ran"), "ran\n");
  EXPECT_NE(lab.wait("2"), 0);
  EXPECT_EQ(lab.state("2"), "cancelled");
}

TEST(SbatchOptions, BeginHoldsAJobBack) {
  const QueueLab lab;
  lab.gpuq({"sbatch", "--begin=now+1hour", "--wrap=true"});
  EXPECT_EQ(printed_by(lab, "--begin=now", "echo ran"), "ran\n");
  EXPECT_EQ(lab.state("1"), "waiting");
}

TEST(SbatchOptions, ACancelledJobsOutputEndsWithSlurmsLine) {
  const QueueLab lab;
  lab.gpuq({"sbatch", "--wrap=echo up; sleep 300"});
  ASSERT_TRUE(eventually([&] { return !lab.read("slurm-1.out").empty(); }));
  lab.gpuq({"cancel", "1"});
  EXPECT_NE(lab.wait("1"), 0);
  EXPECT_THAT(lab.read("slurm-1.out"),
              ContainsRegex(R"(slurmstepd-.+: error: \*{3} JOB 1 ON .+ CANCELLED AT [0-9-]+T[0-9:]+ \*{3})"));
}

TEST(SbatchOptions, ARequeuedJobCountsItsRestartsUnlessItForbidsThem) {
  const QueueLab lab;
  const std::string line =
      "echo run ${SLURM_RESTART_COUNT-first}; [ -n \"$SLURM_RESTART_COUNT\" ] || sleep 300";
  lab.gpuq({"sbatch", "--open-mode=append", "--wrap=" + line});
  lab.gpuq({"sbatch", "--no-requeue", "--wrap=" + line});
  ASSERT_TRUE(
      eventually([&] { return !lab.read("slurm-1.out").empty() && !lab.read("slurm-2.out").empty(); }));
  EXPECT_NE(lab.gpuq({"scontrol", "requeue", "2"}).status, 0);
  ASSERT_EQ(lab.gpuq({"scontrol", "requeue", "1"}).status, 0);
  ASSERT_EQ(lab.wait("1"), 0);
  EXPECT_THAT(lab.read("slurm-1.out"), ContainsRegex("^run first\n.*DUE TO JOB REQUEUE \\*{3}\n.*run 1\n"));
}

TEST(SbatchOptions, TheScriptIsWarnedOfItsTimeLimit) {
  EXPECT_EQ(printed_by(Lab(), "-t60 --signal=B:USR1@59",
                       "trap 'echo warned; exit 0' USR1; gpuq scontrol update JobId=1 TimeLimit=1\n"
                       "while :; do sleep 0.1; done"),
            "warned\n");
}

TEST(SbatchOptions, InputAndEnvironmentCanComeFromFiles) {
  Lab lab;
  lab.environment["B"] = "inherited";
  lab.folder.write("1.in", "from the file\n");
  lab.folder.write("variables", std::string_view("A=1,2\0C=x y\0", 12));
  EXPECT_EQ(printed_by(lab, "-i %j.in --export-file=variables", "cat; echo $A/$B/$C"),
            "from the file\n1,2//x y\n");
}

TEST(SbatchOptions, VariablesBeatTheScriptAndLoseToTheCommandLine) {
  Lab lab;
  lab.environment.insert(
      {{"SBATCH_JOB_NAME", "variable"}, {"SBATCH_GRES", "gpu:4"}, {"SBATCH_MEM_PER_NODE", "9"}});
  lab.gpuq({"sbatch", "-W", "--gres=gpu:2", "--mem-per-cpu=100", "/dev/stdin"},
           "#!/bin/sh\n#SBATCH -J script --gres=gpu:1\necho $SLURM_JOB_NAME $SLURM_GPUS_ON_NODE "
           "$SLURM_MEM_PER_CPU\n");
  EXPECT_EQ(lab.read("slurm-1.out"), "variable 2 100\n");
  lab.environment["SBATCH_TIMELIMIT"] = "1h";
  EXPECT_THAT(lab.gpuq({"sbatch", "--wrap=true"}).err, HasSubstr("(SBATCH_TIMELIMIT)"));
}

TEST(SbatchOptions, TestOnlySubmitsNothing) {
  const Lab lab;
  const auto fits = lab.gpuq({"sbatch", "--test-only", "-n4", "--wrap=true"});
  EXPECT_EQ(fits.status, 0);
  EXPECT_EQ(fits.out, "");
  EXPECT_THAT(fits.err,
              ContainsRegex("sbatch: Job 0 to start at .* using 4 processors .* partition normal\n"));
  const auto too_big = lab.gpuq({"sbatch", "--test-only", "-G9", "--wrap=true"});
  EXPECT_EQ(too_big.status, 1);
  EXPECT_THAT(too_big.err, testing::StartsWith("allocation failure: Requested node configuration"));
  EXPECT_EQ(lab.gpuq({"submit"}, "#SBATCH --test-only\n").out, "");
  EXPECT_EQ(lab.gpuq({"sbatch", "--parsable", "--wrap=true"}).out, "1\n");
}

TEST(SbatchOptions, PartitionsRefuseInSlurmsWords) {
  const Lab lab;
  lab.configure("[partitions.short]\ntime_limit = \"1h\"\n");
  EXPECT_THAT(
      lab.gpuq({"sbatch", "-p", "long", "--wrap=true"}).err,
      testing::StartsWith("sbatch: error: invalid partition specified: long\n"
                          "sbatch: error: Batch job submission failed: Invalid partition name specified"));
  EXPECT_THAT(lab.gpuq({"sbatch", "-t", "61", "--wrap=true"}).err,
              ContainsRegex("Requested time limit is invalid.*--time=60"));
}

TEST(SbatchOptions, ModulesLoadAsInTheSubmittingShell) {
  const Path init = "/usr/share/modules/init/bash";
  if (!exists(init)) GTEST_SKIP() << "Environment Modules is not installed";
  const Lab lab;
  lab.folder.write("modules/md/1", "#%Module\nsetenv MD_VERSION 1\n");
  const std::string body = "module load md/1 && echo $MD_VERSION";
  lab.folder.write("bash.sh", "#!/bin/bash\n" + body);
  lab.folder.write("sh.sh", "#!/bin/sh -e\n" + body);
  lab.folder.write("bare.sh", body);
  for (const std::string command : {"sbatch bash.sh", "sbatch sh.sh", "sbatch --export=NONE bash.sh",
                                    "sbatch --wrap=\"$(cat bare.sh)\"", "submit bare.sh"}) {
    lab.folder.write("out", "");
    const auto blank = command.find(' ');
    const auto run = lab.shell(fmt::format(". {}; module use $PWD/modules; gpuq {} --wait -o out {}",
                                           init.native(), command.substr(0, blank), command.substr(blank)));
    EXPECT_EQ(lab.read("out"), "1\n") << command << run.err;
  }
}

// Each is one line in the document, which lost its line breaks on the way from a web page.
Words scripts_in_guide(const std::string& text, const Path& folder) {
  Words scripts;
  for (const auto line : split(text, '\n')) {
    if (!line.starts_with("#!/bin/bash #SBATCH")) continue;
    auto& script = scripts.emplace_back();
    for (const auto word : split(line, ' ')) {
      script += word == "#SBATCH" || word == "module" || word.starts_with("./") ? "\n" : " ";
      script += word.starts_with("--chdir=") ? "--chdir=" + folder.native() : std::string(word);
    }
    script.erase(0, 1);
  }
  return scripts;
}

TEST(SbatchOptions, TheScriptsOfAClustersOwnGuideRun) {
  const auto field = outside_data("field");
  if (!field) GTEST_SKIP() << "the outside data is absent";
  Lab lab;
  lab.environment["GPUQ_MACHINE"] =
      lab.folder.write("machine.toml",
                       "cores_per_socket = 4\nthreads_per_core = 2\nmemory = \"64G\"\n"
                       "[[gpus]]\nmodel = \"GeForce GTX TITAN X\"\n");
  lab.environment["BASH_FUNC_module%%"] = "() { echo \"module $*\"; }";
  lab.folder.write("run/gpu_burn", "#!/bin/sh\necho burning on $CUDA_VISIBLE_DEVICES, $SLURM_NTASKS tasks\n");
  const auto scripts =
      scripts_in_guide(os::read_file(*field / "003_fbb8c96e8558bc7b.txt"), lab.folder / "run");
  ASSERT_EQ(scripts.size(), 2);
  for (const auto& script : scripts) {
    const auto run = lab.gpuq({"sbatch", "--wait"}, script);
    EXPECT_EQ(run.status, 0);
    EXPECT_EQ(run.err, "");
  }
  const auto output = [&](int job) {
    return lab.read(fmt::format("run/slurm.{}.{}.{}.out", os::host_name(), job, os::user_name()));
  };
  const auto shown = lab.gpuq({"scontrol", "show", "job", "2"}).out;
  EXPECT_THAT(shown, HasSubstr("NumNodes=1 NumCPUs=4 NumTasks=4 CPUs/Task=1 ReqB:S:C:T=0:0:2:2"));
  EXPECT_THAT(shown, HasSubstr("TimeLimit=00:02:00"));
  EXPECT_EQ(output(1), "module load CUDA/11.4.3\nburning on 0, tasks\n");
  EXPECT_EQ(output(2), "module load CUDA/11.4.3\nburning on 0, 4 tasks\n");
}

}  // namespace
}  // namespace gpuq::test
