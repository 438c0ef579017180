#include "dialect/drafts.h"
#include "dialect/lsf/option_table.h"
#include "dialect/lsf/translate.h"

namespace gpuq::test {
namespace {

JobSpec bsub_with(const Words& words, std::string_view script) {
  Source source{.script = make_script("", script)};
  lsf::Job typed;
  lsf::read_options(words, typed, source.remarks);
  return lsf::translate(source, typed).submission.spec;
}

TEST(Lsf, DirectivesCountAfterCommands) {
  const auto draft = draft_of(
      "#!/bin/bash\nrm -f old\n#BSUB -e err.%J\n#BSUB -oo out\n# BSUB -q gpus\n##BSUB -q other\n#BSUB -J md\n"
      "#BSUB -n 2 -W 2:00\n#BSUB -R \"rusage[gpu=1:mem=6144],span[hosts=1]\"\n./run\n");
  const auto& spec = draft.submission.spec;
  EXPECT_EQ(spec.request, (Request{.gpus = 2, .cpus = 2, .memory = 6 * gibibyte}));
  EXPECT_EQ(spec.memory_limit, std::nullopt);
  EXPECT_EQ(spec.time_limit, Seconds(7200));
  EXPECT_EQ(spec.output, (OutputFile{"out", false}));
  EXPECT_EQ(spec.errors, (OutputFile{"err.{id}", true}));
  EXPECT_EQ(variable_in(draft, "LSB_QUEUE"), "gpus");
  EXPECT_EQ(variable_in(draft, "LSB_HOSTS"), "n1 n1");
  EXPECT_EQ(variable_in(draft, "LSB_MCPU_HOSTS"), "n1 2");
  EXPECT_THAT(draft.notices, IsEmpty());
}

TEST(Lsf, EveryWayOfCountingComesToOneHostsShare) {
  const std::vector<std::pair<std::string, Request>> cases{
      {"-n 2 -R rusage[gpu=0]", {.cpus = 2}},
      {"-n 4 -R rusage[ngpus_excl_p=1]", {.gpus = 1, .cpus = 4}},
      {"-n2 -R rusage[gpu4=1] -R rusage[mem=1GB/task]", {.gpus = 2, .cpus = 2, .memory = 2 * gibibyte}},
      {"-gpu -", {.gpus = 1}},
      {"-n 3 -gpu num=1/task", {.gpus = 3, .cpus = 3}},
      {"-gpu num=2:gmodel=K20m:gmem=4G:glink=yes", {2, "K20m", 4 * gibibyte, Links::P2p}},
      {"-n 8 -R 'span[ptile=2] \\\n  rusage[gpu=1]'", {.gpus = 2, .cpus = 2}},
  };
  for (const auto& [options, request] : cases) EXPECT_EQ(request_of("#BSUB " + options), request) << options;
}

TEST(Lsf, SeveralHostsAreUnderstoodButCannotRun) {
  EXPECT_THAT(draft_of("#BSUB -n 8 -R span[ptile=2]").too_wide,
              AllOf(HasSubstr("4 hosts"), HasSubstr("hosts=1")));
  EXPECT_THAT(draft_of("#BSUB -n 2 -R span[ptile=8]").too_wide, IsEmpty());
}

TEST(Lsf, TheFirstSlotCountAndTheLastNameWin) {
  const auto draft = draft_of("#BSUB -n 2 -J a -o out\n#BSUB -n 4 -J b");
  EXPECT_EQ(draft.submission.spec.request.cpus, 2);
  EXPECT_EQ(draft.submission.spec.name, "b");
  EXPECT_THAT(draft.notices, ElementsAre(HasSubstr("-n is given more than once")));
}

TEST(Lsf, ACommandLineRequirementDiscardsTheScripts) {
  const auto* script = "#BSUB -n 2 -R rusage[gpu=1]";
  EXPECT_EQ(bsub_with({"-n", "3"}, script).request, (Request{.gpus = 3, .cpus = 3}));
  EXPECT_EQ(bsub_with({"-R", "rusage[mem=1024]"}, script).request, (Request{.cpus = 2, .memory = gibibyte}));
}

TEST(Lsf, AFolderAsOutputGetsAFileNamedAfterTheJob) {
  EXPECT_EQ(as_job_7(bsub_with({"-o", "."}, "date").output.pattern), "./7.out");
}

TEST(Lsf, NoOptionIsDroppedInSilence) {
  for (const auto& row : lsf::option_table()) {
    if (row.support == Support::Works) continue;
    const auto option = fmt::format("-{}", row.name);
    const auto script = fmt::format("#BSUB -o out {}{}", option, row.value.empty() ? "" : " 1");
    if (row.support == Support::Refused) {
      EXPECT_THAT([&] { draft_of(script); }, fails_with(option + " is not supported", "line 1"));
    } else {
      EXPECT_THAT(draft_of(script).notices, ElementsAre(HasSubstr(option + " has no effect")));
    }
  }
  EXPECT_THAT(draft_of("#BSUB -o out -R 'mem>1 rusage[tmp=1]' -gpu mps=yes").notices,
              ElementsAre(HasSubstr("rusage[tmp]"), HasSubstr("select[]"), HasSubstr("mps=yes")));
}

TEST(Lsf, MistakesNameTheirLine) {
  EXPECT_THAT([] { draft_of("\n#BSUB -W 1:00:00"); },
              fails_with("line 2", "1:00:00: Bad RUNLIMIT specification"));
  EXPECT_THAT([] { draft_of("#BSUB -R rusage[gpu=1"); },
              fails_with("Bad resource requirement syntax", "never closed"));
  EXPECT_THAT([] { draft_of("#BSUB -R rusgae[gpu=1]"); }, fails_with("Did you mean 'rusage'?"));
  EXPECT_THAT([] { draft_of("#BSUB -gpu nun=1"); }, fails_with("Did you mean 'num'?"));
  EXPECT_THAT([] { draft_of("#BSUB -gpus 1"); }, fails_with("Did you mean '-gpu'?"));
  EXPECT_THAT([] { draft_of("#BSUB -J my job"); }, fails_with("'job' is not an option"));
  EXPECT_THAT([] { draft_of("#BSUB -J a[1-4]"); }, fails_with("job arrays"));
}

}  // namespace
}  // namespace gpuq::test
