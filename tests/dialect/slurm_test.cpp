#include "dialect/drafts.h"
#include "dialect/slurm/file_pattern.h"
#include "dialect/slurm/submission.h"

namespace gpuq::test {
namespace {

slurm::Translation sbatch_with(const Words& words, std::string_view script) {
  const auto call = slurm::read_invocation(slurm::Command::Sbatch, words);
  return slurm::translate({.script = make_script("job.sh", script), .remarks = call.remarks}, call);
}

TEST(Slurm, ATypicalScriptIsReadWithoutRemark) {
  const auto draft = draft_of(
      "#!/bin/bash\n#SBATCH -J md\n\n# A comment.\n#SBATCH -p short -N 1\n#SBATCH --chdir=/data\n"
      "#SBATCH --gres=gpu:maxwell:1\n#SBATCH --time=2:00\n#SBATCH --sockets-per-node=1\n"
      "#SBATCH --cores-per-socket=2\n#SBATCH --threads-per-core=2\n#SBATCH -e %N.%J.err # errors\n./burn\n");
  const auto& spec = draft.submission.spec;
  EXPECT_EQ(spec.request, (Request{.gpus = 1, .gpu_type = "maxwell", .cpus = 4}));
  EXPECT_EQ(spec.name, "md");
  EXPECT_EQ(spec.queue, "short");
  EXPECT_EQ(spec.folder, "/data");
  EXPECT_EQ(spec.time_limit, Seconds(120));
  EXPECT_EQ(as_job_7(spec.output.pattern), "slurm-7.out");
  EXPECT_EQ(as_job_7(spec.errors.value().pattern), "n1.7.err");
  EXPECT_THAT(draft.notices, IsEmpty());
}

TEST(Slurm, EveryWayOfCountingComesToOneNodesShare) {
  const std::vector<std::pair<std::string, Request>> cases{
      {"--gres=gpu:2 --cpus-per-gpu=4 --mem-per-gpu=1G", {.gpus = 2, .cpus = 8, .memory = 2 * gibibyte}},
      {"-n4 -c2 --mem-per-cpu=256", {.cpus = 8, .memory = 2 * gibibyte}},
      {"-n3 --gpus-per-task=a100:1", {.gpus = 3, .gpu_type = "a100", .cpus = 3}},
      {"-G4 --gpus-per-task=2 -c3", {.gpus = 4, .cpus = 6}},
      {"-G2 --ntasks-per-gpu=3", {.gpus = 2, .cpus = 6}},
      {"-N2 -G8 -n6", {.gpus = 4, .cpus = 3}},
      {"-N2 --gpus-per-node=4 --tasks=8", {.gpus = 4, .cpus = 8}},
      {"--sockets-per-node=2 --gpus-per-socket=2", {.gpus = 4}},
      {"-B 2:4:2", {.cpus = 16}},
      {"-n2 --mincpus=6 --mem-per-cpu=1G", {.cpus = 6, .memory = 6 * gibibyte}},
      {"-n64 -c2 --overcommit", {.cpus = 2}},
      {"--exclusive --mem-per-cpu=1G", {.whole_machine = true}},
      {"--gres=gpu:1 --gres=gpu:2", {.gpus = 2}},
  };
  for (const auto& [options, request] : cases)
    EXPECT_EQ(request_of("#SBATCH " + options), request) << options;
}

TEST(Slurm, TooFewGpusForTheTasksGetANotice) {
  EXPECT_THAT(draft_of("#SBATCH -n2 --gres=gpu:2 --gpus-per-task=2").notices,
              ElementsAre(HasSubstr("too few")));
  EXPECT_THAT(draft_of("#SBATCH -n2 --gres=gpu:2 --gpus-per-task=1").notices, IsEmpty());
}

TEST(Slurm, AmountsThatWouldOverflowAreRefused) {
  EXPECT_THAT([] { draft_of("#SBATCH -n1000000 -c1000000"); }, fails_with("too many"));
  EXPECT_THAT([] { draft_of("#SBATCH -n1000000 --mem-per-cpu=1000T"); }, fails_with("too much"));
}

TEST(Slurm, SeveralNodesAreUnderstoodButCannotRun) {
  EXPECT_THAT(draft_of("#SBATCH -N2").too_wide, AllOf(HasSubstr("2 nodes"), HasSubstr("--nodes=1")));
  EXPECT_THAT(draft_of("#SBATCH -N1-4").too_wide, IsEmpty());
  EXPECT_THAT(draft_of("#SBATCH -N2 -n1").too_wide, IsEmpty());
}

TEST(Slurm, LinesThatSlurmSkipsAreSkippedWithANotice) {
  const auto draft = draft_of("#!/bin/sh\n #SBATCH -G1\n##SBATCH -G2\nset -e\n#SBATCH -G3\n");
  EXPECT_EQ(draft.submission.spec.request.gpus, 0);
  EXPECT_THAT(draft.notices, ElementsAre(AllOf(HasSubstr("line 2"), HasSubstr("first column")),
                                         AllOf(HasSubstr("line 5"), HasSubstr("on line 4"))));
}

TEST(Slurm, NoOptionIsDroppedInSilence) {
  for (const auto& row : slurm::option_table()) {
    if (row.support == Support::Works || !includes(row.commands, slurm::Command::Sbatch)) continue;
    const auto option = fmt::format("--{}", row.name);
    const auto script = fmt::format("#SBATCH {}{}", option, row.value.empty() ? "" : "=1");
    if (row.support == Support::Refused) {
      EXPECT_THAT([&] { draft_of(script); }, fails_with(option + " is not supported", "line 1"));
    } else {
      EXPECT_THAT(draft_of(script).notices, ElementsAre(HasSubstr(option + " has no effect")));
    }
  }
}

TEST(Slurm, MistakesNameTheirLine) {
  EXPECT_THAT([] { draft_of("\n#SBATCH --partiton=a"); },
              fails_with("line 2", "Did you mean '--partition'?"));
  EXPECT_THAT([] { draft_of("#SBATCH --job-name = a"); },
              fails_with("Invalid directive found in batch script: a"));
  EXPECT_THAT([] { draft_of("#SBATCH --tim=1"); }, fails_with("ambiguous"));
  EXPECT_THAT([] { draft_of("#SBATCH --mem=1 --mem-per-cpu=1"); }, fails_with("mutually exclusive"));
}

TEST(Slurm, TheCommandLineBeatsGpuqLinesWhichBeatTheScript) {
  const auto* script = "#SBATCH -G1 --cpus-per-gpu=2 --mem=1G\n#GPUQ --gpus=2 --links=any";
  EXPECT_EQ(request_of(script), (Request{.gpus = 2, .links = Links::Any, .cpus = 4, .memory = gibibyte}));
  EXPECT_EQ(sbatch_with({"--gres=gpu:4", "--mem-per-cpu=1G"}, script).draft.submission.spec.request,
            (Request{.gpus = 4, .links = Links::Any, .cpus = 8, .memory = 8 * gibibyte}));
}

TEST(Slurm, FilePatterns) {
  const auto named = [](const char* name) { return as_job_7(slurm::file_pattern(name)); };
  EXPECT_EQ(named("%x-%j.%J.%A_%a"), "md-7.7.7_4294967294");
  EXPECT_EQ(named("%5j %s %t %2n %%j %q {id} %"), "00007 batch 0 00 %j %q {id} %");
  EXPECT_EQ(named("a\\%j"), "a%j");
}

TEST(Slurm, FilePatternsOfArraysAndSteps) {
  const JobRecord task{.id = JobId{9}, .array = ArrayPart{JobId{7}, Indices::of({4})}};
  const auto named = [&](const slurm::FileOwner& owner) {
    return expand(slurm::file_pattern("%A_%3a %j %J %s %2t", owner), task);
  };
  EXPECT_EQ(named({.in_array = true}), "7_004 9 9 batch 00");
  EXPECT_EQ(named({.in_array = true, .step = 2, .task = 3}), "7_004 9 9.2 2 03");
}

TEST(Slurm, LabelsKeepWhatQueriesShow) {
  const auto draft = sbatch_with({"-A", "lab"}, "#SBATCH -n2 --gpus-per-task=v100:1 --mem-per-cpu=1G").draft;
  const std::map<std::string, std::string> labels{{"account", "lab"},
                                                  {"tasks", "2"},
                                                  {"gres", "gres:gpu:v100:1"},
                                                  {"gres_per", "task"},
                                                  {"memory_per", "cpu"},
                                                  {"memory_each_mb", "1024"},
                                                  {"submit_line", "sbatch -A lab"},
                                                  {"batch", "1"}};
  EXPECT_EQ(draft.submission.spec.labels, labels);
}

TEST(Slurm, GpuqsOwnArrayAndPredecessorsReplaceTheScripts) {
  const auto submission =
      draft_of("#SBATCH -a 0-9%2 -d singleton\n#GPUQ --array=3,5 --after 7,8_[1,2]").submission;
  EXPECT_EQ(submission.array, Indices::of({3, 5}));
  EXPECT_EQ(submission.spec.array_throttle, std::nullopt);
  using enum Condition::Kind;
  EXPECT_EQ(submission.spec.dependencies,
            (Dependencies{{{Succeeded, JobId{7}}}, {{Succeeded, {JobId{8}, Indices::of({1, 2})}}}}));
}

TEST(Slurm, PastedTextMeansTheSameWithOneNotice) {
  const auto clean = draft_of("#!/bin/sh\n#SBATCH --job-name=\"a b\" --array=1-4\n#SBATCH -t 1-0 -G 2\n");
  const auto pasted = draft_of(
      "\uFEFF#!/bin/sh\r\n#SBATCH \u2013job-name=\u201Ca b\u201D\u00A0\u2014array=1\u20134\r\n"
      "#SBATCH\u00A0\u2013t 1\u20130 \u2013G\u00A02\r\n");
  EXPECT_EQ(pasted.submission.spec, clean.submission.spec);
  EXPECT_EQ(pasted.submission.array, clean.submission.array);
  EXPECT_THAT(pasted.notices, ElementsAre(HasSubstr("read as plain")));
}

TEST(Slurm, SomeVariablesExistOnlyWhenAskedFor) {
  const auto plain = draft_of("#SBATCH -A {odd}");
  EXPECT_EQ(variable_in(plain, "SLURM_JOB_ID"), "7");
  EXPECT_EQ(variable_in(plain, "SLURM_JOB_ACCOUNT"), "{odd}");
  const auto full = draft_of("#SBATCH -n2 -c3 --mem=1G --gpus=2");
  for (const auto& [name, value] : {std::pair("SLURM_NTASKS", "2"),
                                    {"SLURM_CPUS_PER_TASK", "3"},
                                    {"SLURM_MEM_PER_NODE", "1024"},
                                    {"SLURM_GPUS", "2"}}) {
    EXPECT_EQ(variable_in(plain, name), std::nullopt) << name;
    EXPECT_EQ(variable_in(full, name), value) << name;
  }
}

TEST(Slurm, TheFixForTooManyCpusKeepsTheSizeOfATaskIfItCan) {
  const Misfit misfit{Misfit::Part::Cpus, "too many", "32"};
  EXPECT_THAT(slurm::explain_misfit(misfit, sbatch_with({"-n16", "-c6"}, "")),
              HasSubstr("--ntasks=5 --cpus-per-task=6"));
  EXPECT_THAT(slurm::explain_misfit(misfit, sbatch_with({"-c64"}, "")),
              HasSubstr("--ntasks=1 --cpus-per-task=32"));
}

}  // namespace
}  // namespace gpuq::test
