#include "bsub/lsf_lab.h"
#include "support/user_terminal.h"

namespace gpuq::test {
namespace {

TEST(Bsub, RunsAScriptWithLsfsFilesAndVariables) {
  const Lab lab;
  lab.folder.write("out", "kept\n");
  lab.folder.write("err.1", "replaced\n");
  const auto run = lab.gpuq({"bsub", "-K"}, R"(#!/bin/bash
set -- $LSB_HOSTS
#BSUB -o out -eo err.%J
#BSUB -q cards -J md
#BSUB -n 2
#BSUB -R "rusage[gpu=1:mem=6144],span[hosts=1]"
echo $LSB_JOBID $LSB_JOBINDEX $LSB_JOBNAME $LSB_QUEUE $#
echo $CUDA_VISIBLE_DEVICES >&2
exit 3
)");
  EXPECT_EQ(run.status, 3);
  EXPECT_EQ(run.out, "Job <1> is submitted to queue <cards>.\n");
  EXPECT_EQ(run.err, "<<Waiting for dispatch ...>>\n<<Job is finished>>\n");
  EXPECT_EQ(output_in(lab, "out"), "kept\n1 0 md cards 2\n");
  EXPECT_EQ(lab.read("err.1"), "0,1\n");
}

TEST(Bsub, ACommandIsShellCodeWithItsQuotesPutBack) {
  const Lab lab;
  lab.gpuq({"bsub", "-K", "echo a; echo b > second"});
  EXPECT_EQ(output_in(lab, "lsf-1.out") + lab.read("second"), "a\nb\n");
  lab.gpuq({"bsub", "-K", "--", "printf", "%s,", "two  words", "it's", ">", "third"});
  EXPECT_EQ(lab.read("third"), "two  words,it's,");
}

TEST(Bsub, ACommandMayBeginWithWhatIsNotAProgramYet) {
  const QueueLab lab;
  for (const char* line : {"cd . && true", "A=1 true", "for n in 1; do true; done", "$SHELL -c true"})
    EXPECT_NO_THROW(bsub(lab, {"-H", line})) << line;
  EXPECT_EQ(lab.shell("stage() { true; }; export -f stage; gpuq bsub -H stage").status, 0);
  const auto build = bsub(lab, {"-H", "cp /bin/true built"});
  const auto user = bsub(lab, {"-w", build, "./built"});
  lab.gpuq({"bresume", build});
  EXPECT_EQ(lab.wait(user), 0);
}

TEST(Bsub, AScriptNamedAsTheCommandHasItsDirectivesRead) {
  const Lab lab;
  lab.folder.write("job.sh", "#!/bin/sh\r\n#BSUB -o out -gpu -\r\necho $1 $CUDA_VISIBLE_DEVICES\r\n");
  EXPECT_EQ(lab.gpuq({"bsub", "-K", "job.sh", "card"}).status, 0);
  EXPECT_EQ(output_in(lab, "out"), "card 0\n");
}

TEST(Bsub, RefusalsHaveLsfsWordsAndExitCode) {
  const Lab lab;
  lab.configure("[partitions.normal]\n");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"</dev/null", "No command is specified"},
      {"nope.sh", "there is no script or program 'nope.sh'"},
      {"'./nope -O > log'", "there is no script or program './nope'"},
      {"-W 1:00:00 date", "1:00:00: Bad RUNLIMIT specification"},
      {"-R 'rusage[gpu=1' date", "Bad resource requirement syntax"},
      {"-n 64 date", "Too many processors requested"},
      {"-w 'done(1)' date", "No matching job found"},
      {"-w 'done(prep)' date", "prep: No matching job found"},
      {"-w 'done(1' date", "Dependency condition syntax error"},
      {"-gpu - -R 'select[ngpus>4]' date", "No host satisfies select[ngpus>4]"},
      {"-q gpus date", "gpus: No such queue"},
      {"-E true date", "-E is not supported"},
      {"-K -I date", "-K cannot be combined"},
      {"-wa USR1 date", "-wa and -wt"},
      {"-env CUDA_VISIBLE_DEVICES=0 date", "-env cannot set"},
      {"-n 4 -R 'span[ptile=1]' date", "the job asks for 4 hosts"},
  };
  for (const auto& [arguments, words] : cases) {
    const auto run = lab.shell("gpuq bsub -o out " + arguments);
    EXPECT_EQ(run.status, 255) << arguments;
    EXPECT_EQ(run.out, "");
    EXPECT_THAT(run.err, testing::StartsWith(words));
    EXPECT_THAT(std::string(split(run.err, '\n').at(0)), testing::EndsWith(". Job not submitted."));
  }
}

TEST(Bsub, TheOverrideThatARefusalNamesMakesTheJobFit) {
  const Lab lab;
  for (const char* options : {"-n 8 -R rusage[gpu=1]", "-gpu gmodel=A100", "-gpu num=2:gmem=80G",
                              "-gpu num=4:glink=yes", "-n 64", "-n 8 -R affinity[core(4)]"}) {
    lab.folder.write("job.sh", fmt::format("#BSUB -H -o out {}\ndate\n", options));
    const auto refused = lab.gpuq({"bsub", "job.sh"});
    EXPECT_EQ(refused.status, 255) << options;
    const auto retried = lab.shell(
        R"sh(eval "gpuq bsub $(sed 's/.*Override it with //; s/\. Job not.*//') job.sh")sh", refused.err);
    EXPECT_EQ(retried.status, 0) << refused.err << retried.err;
  }
}

TEST(Bsub, WaitingForAJobThatIsKilledBeforeItStartsGives126) {
  const auto run = Lab().shell("set -o pipefail; gpuq bsub -K -H -o out date | { read -r; gpuq cancel 1; }");
  EXPECT_EQ(run.status, 126) << run.err;
}

TEST(Bsub, TheOutputEndsWithTheJobReport) {
  const Lab lab;
  lab.gpuq({"bsub", "-K", "-J", "{md}", "-n", "2", "-o", "out", "-e", "err.%J"}, "echo ${PATH:+hello}\n");
  lab.gpuq({"bsub", "-K", "-o", "out", "exit 3"});
  EXPECT_THAT(
      lab.read("out"),
      testing::MatchesRegex(
          "hello\n\n-{60}\nSender: LSF System .*\nSubject: Job 1: <\\{md\\}> Done\n"
          ".*executed on host\\(s\\) <2\\*.*# LSBATCH: User input\necho \\$\\{PATH:\\+hello\\}\n-{60}\n\n"
          "Successfully completed.\n\nResource usage summary:\n\n +CPU time +: +[0-9.]+ sec.*"
          "Read file <err.1> for stderr.*Subject: Job 2: <exit 3> Exited\n.*"
          "\n\nExited with exit code 3.\n.*is above this job summary.\n\n"));
}

TEST(Bsub, TheReportsMemoryIsThatOfAllTheProcessesTogether) {
  const QueueLab lab;
  lab.configure("sample_interval = '1s'");
  lab.folder.write("job.sh", R"sh(#!/bin/bash
for n in 1 2 3 4 5 6; do (printf -v ballast %10000000s; until [ -e go ]; do sleep 0.05; done) & done
wait
)sh");
  const auto job = bsub(lab, {"job.sh"});
  const auto megabytes = [](const std::string& text) { return std::strtol(text.c_str(), nullptr, 10); };
  ASSERT_TRUE(eventually(
      [&] { return megabytes(lab.gpuq({"bjobs", "-noheader", "-o", "max_mem", job}).out) >= 57; }));
  lab.folder.write("go", "");
  lab.wait(job);
  EXPECT_GE(megabytes(lab.shell("sed -n 's/.*Max Memory ://p' out.1").out), 57);
}

TEST(Bsub, AnArrayIsWarnedOffTheScratchFolderNamedByItsNumber) {
  const Lab lab;
  lab.configure(fmt::format("scratch = ['{}/scratch/']", lab.folder.path().native()));
  const auto remarks = [&](const std::string& name, const std::string& folder) {
    const auto script = fmt::format("cd {}/{}\n", lab.folder.path().native(), folder);
    return lab.gpuq({"bsub", "-H", "-o", "out", "-J", name}, script).err;
  };
  EXPECT_THAT(remarks("md[1-3]", "scratch/$LSB_JOBID"), HasSubstr("use $GPUQ_SCRATCH"));
  EXPECT_THAT(remarks("md[1-3]", "scratch/${LSB_JOBID}"), HasSubstr("use $GPUQ_SCRATCH"));
  EXPECT_EQ(remarks("md[1-3]", "results/$LSB_JOBID"), "");
  EXPECT_EQ(remarks("md", "scratch/$LSB_JOBID"), "");
}

TEST(Bsub, WithNTheReportGoesByMailInstead) {
  const Lab lab;
  const auto mailer = lab.folder.write("mailer", "#!/bin/sh\ncat >\"${0%/*}/letter.$1\"\n");
  lab.configure(fmt::format("mail_command = ['{}']", mailer.native()));
  lab.gpuq({"bsub", "-K", "-N", "-u", "ann", "-o", "out", "echo hello"});
  EXPECT_EQ(lab.read("out"), "hello\n");
  EXPECT_TRUE(eventually(
      [&] { return lab.read("letter.ann").find("\nSuccessfully completed.\n") != std::string::npos; }));
}

TEST(Bsub, ElementsOfAnArrayShareItsNumber) {
  const Lab lab;
  lab.folder.write("in.3", "three\n");
  lab.folder.write("in.5", "five\n");
  const auto run =
      lab.gpuq({"bsub", "-K", "-J", "md[3-5:2]%1", "-i", "../../in.%I", "-cwd", "runs/%J.%I", "-o", "logs/"},
               "echo $LSB_JOBID $LSB_JOBNAME $LSB_JOBINDEX $LSB_JOBINDEX_END $LSB_JOBINDEX_STEP $(cat)");
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_EQ(output_in(lab, "runs/1.3/logs/1.3.out"), "1 md[3] 3 5 2 three\n");
  EXPECT_EQ(output_in(lab, "runs/1.5/logs/1.5.out"), "1 md[5] 5 5 2 five\n");
  EXPECT_THAT(lab.read("runs/1.5/logs/1.5.out"), HasSubstr("Subject: Job 1[5]: <md[5]> Done"));
}

TEST(Bsub, TheJobKnowsItsProcessItsScriptItsHostsAndLsfsCommands) {
  const Lab lab;
  const auto run = lab.gpuq({"bsub", "-K", "-n", "3", "-R", "affinity[core(2)]", "-o", "out"}, R"sh(set -e
[ $LS_JOBPID = $$ ]
[ "$LSB_JOBFILENAME" = "$0" ]
[ "$(xargs <"$LSB_DJOB_HOSTFILE")" = "$LSB_HOSTS" ]
bsub -V >/dev/null
echo $LSB_DJOB_NUMPROC $GPUQ_CPU_COUNT)sh");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(output_in(lab, "out"), "3 12\n");
}

TEST(Bsub, EnvChoosesWhatIsPassedOn) {
  Lab lab;
  lab.environment.insert({{"A", "a"}, {"B", "b"}});
  for (const auto& [list, seen] : std::map<std::string, std::string>{
           {"all", "a/b/"}, {"none", "//"}, {"B, C='c, d'", "/b/c, d"}, {"all, ~A, B=x", "/x/"}}) {
    lab.gpuq({"bsub", "-K", "-env", list, "-oo", "out", "echo $A/$B/$C"});
    EXPECT_EQ(output_in(lab, "out"), seen + '\n') << list;
  }
}

TEST(Bsub, BareSizesAreInTheUnitOfTheSettingsOrElseOfLsfConf) {
  Lab lab;
  lab.folder.write("lsf.conf", "# LSF_UNIT_FOR_LIMITS=TB\r\nLSF_UNIT_FOR_LIMITS=GB\r\n");
  lab.environment["LSF_ENVDIR"] = lab.folder.path();
  const auto limit = [&] { return lab.gpuq({"check", "-"}, "#BSUB -M 2048\n").out; };
  EXPECT_THAT(limit(), testing::ContainsRegex("Memory limit +2T"));
  lab.configure("[lsf]\nmemory_unit = 'KB'");
  EXPECT_THAT(limit(), testing::ContainsRegex("Memory limit +2M"));
}

TEST(Bsub, ASiteHasItsOwnGpuNamesAndFeatures) {
  const Lab lab;
  lab.configure("[lsf]\ngpu_resources = ['K20']\nfeatures = ['kepler']");
  bsub(lab, {"-K", "-n", "2", "-R", "kepler rusage[k20=1]", "echo $CUDA_VISIBLE_DEVICES"});
  EXPECT_EQ(output_in(lab, "out.1"), "0,1\n");
  EXPECT_THAT([&] { bsub(lab, {"-R", "volta", "true"}); },
              fails_with("No host satisfies select[volta]", "kepler"));
  lab.configure("[lsf]\nmemory_unit = 'pages'");
  EXPECT_THAT(lab.gpuq({"bsub", "true"}).err,
              testing::AllOf(HasSubstr("gpuq.toml:2"), HasSubstr("KB, MB, GB or TB")));
}

TEST(Bsub, AnInteractiveJobHasTheCommandsStreams) {
  const Lab lab;
  const auto run = lab.gpuq(
      {"bsub", "-I", "-gpu", "-", "cat; echo $LSB_INTERACTIVE $CUDA_VISIBLE_DEVICES; exit 4"}, "in\n");
  EXPECT_EQ(run.status, 4);
  EXPECT_EQ(run.out, "Job <1> is submitted to default queue <normal>.\nin\nY 0\n");
  EXPECT_EQ(run.err, "<<Waiting for dispatch ...>>\n<<Starting on " + os::host_name() + ">>\n");

  lab.folder.write("job.sh", "#!/bin/bash\n#BSUB -I\nwords=(\"$@\"); echo ${words[1]}\n");
  EXPECT_THAT(lab.gpuq({"bsub", "job.sh", "a", "b c"}).out, testing::EndsWith("\nb c\n"));
  EXPECT_THAT(lab.gpuq({"submit", "job.sh"}).err, HasSubstr("run it with bsub"));
}

TEST(Bsub, AtATerminalItPromptsForCommandsOrGivesAShell) {
  const Lab lab;
  UserTerminal terminal(lab);
  terminal.type("gpuq bsub -K -o out\n");
  ASSERT_TRUE(terminal.shows("bsub> "));
  terminal.type("echo typed\n\x04");
  ASSERT_TRUE(terminal.shows("<<Job is finished>>"));
  EXPECT_EQ(output_in(lab, "out"), "typed\n");

  terminal.type("gpuq bsub -Is -gpu num=2 sh; echo status=$?\n");
  ASSERT_TRUE(terminal.shows("<<Starting on "));
  terminal.type("[ -t 0 ] && echo cards=$CUDA_VISIBLE_DEVICES; exit 5\n");
  EXPECT_TRUE(terminal.shows("cards=0,1")) << terminal.screen();
  EXPECT_TRUE(terminal.shows("status=5")) << terminal.screen();
}

}  // namespace
}  // namespace gpuq::test
