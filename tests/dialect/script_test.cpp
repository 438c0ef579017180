#include <random>

#include "dialect/device_warning.h"
#include "dialect/drafts.h"
#include "support/files.h"

namespace gpuq::test {
namespace {

TEST(Scripts, PastedAndWindowsTextMeansTheSameWithOneNotice) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"#!/bin/sh\n#SBATCH --gres=gpu:2 -J \"my run\"\n",
       "\uFEFF#!/bin/sh\r\n#SBATCH\u00A0\u2013gres=gpu:2 \u2013J \u201Cmy run\u201D\r\n"},
      {"#BSUB -o out -R \"rusage[gpu=1] span[hosts=1]\"\ndate\n",
       "#BSUB \u2013o out \u2013R\u00A0\u201Crusage[gpu=1]\u00A0span[hosts=1]\u201D\r\ndate\r\n"},
      {"#!/bin/sh\n#GPUQ --gpus 1\ndate\n", "#!/bin/sh\r#GPUQ --gpus 1\rdate\r"},
      {"#GPUQ --gpus 2\n", "#GPUQ \u2014gpus 2\n"},
  };
  for (const auto& [clean, pasted] : cases) {
    const auto draft = draft_of(pasted);
    EXPECT_EQ(draft.submission.spec, draft_of(clean).submission.spec) << clean;
    EXPECT_THAT(draft.submission.payload.script, Not(HasSubstr("\r")));
    EXPECT_THAT(draft.notices, ElementsAre(HasSubstr("read as plain text")));
  }
}

TEST(Scripts, TheBodyAndNamesThatAreNotUtf8AreKeptByteForByte) {
  const auto* script = "#SBATCH -J caf\xE9\necho \u201C\xFF\u201D \u2013n\n";
  EXPECT_EQ(draft_of(script).submission.payload.script, script);
  EXPECT_EQ(draft_of(script).submission.spec.name, "caf\xE9");
}

TEST(Scripts, AnotherSchedulersLinesGetANotice) {
  EXPECT_THAT(draft_of("#SBATCH -G1\n#BSUB -n 2").notices,
              ElementsAre(HasSubstr("line 2: the #BSUB lines are not read")));
  EXPECT_THAT(draft_of("#PBS -l ngpus=1").notices, ElementsAre(HasSubstr("#PBS lines are not read")));
}

TEST(Scripts, DirectivesThatLostTheirDashesOrLineBreaksGetANotice) {
  EXPECT_THAT(
      draft_of("#!/bin/sh #BSUB -n 2\n#GPUQ gpus=2\n#GPUQ\n#SBATCH -n1 #SBATCH -G1\n").notices,
      ElementsAre(HasSubstr("line 1: the #BSUB in the middle"), HasSubstr("line 2: this line is not read"),
                  HasSubstr("line 4: the #SBATCH in the middle")));
  EXPECT_THAT([] { draft_of("#SBATCH -mem=4G"); }, fails_with("two dashes: --mem=4G"));
}

TEST(Scripts, AnInterpreterLineThatIsNotFirstGetsAWarning) {
  EXPECT_THAT(draft_of("\n#!/bin/bash\ndate").warnings,
              ElementsAre(AllOf(HasSubstr("line 2"), HasSubstr("/bin/sh"))));
}

TEST(Scripts, WhatIsNoScriptOrTooLargeIsRefused) {
  EXPECT_THAT([] { draft_of(" \n"); }, fails_with("job.sh is empty"));
  EXPECT_THAT([] { draft_of(std::string_view("\xFF\xFE#\0!\0", 6)); }, fails_with("UTF-16"));
  EXPECT_THAT([] { read_script("/dev/zero"); }, fails_with("limit of 4M"));
  std::string many;
  for (std::size_t line = 0; line <= max_directives; ++line) many += "#SBATCH -n1\n";
  EXPECT_THAT([&] { draft_of(many); }, fails_with("limit of 1000 #SBATCH lines"));
}

TEST(Scripts, AFileIsCopiedIfItIsShellCodeOrHasDirectives) {
  const TempFolder folder;
  EXPECT_TRUE(script_named(folder.write("a", "#!/usr/bin/env bash\n")));
  EXPECT_TRUE(script_named(folder.write("b.py", "#!/usr/bin/python3\n#GPUQ -g1\n")));
  EXPECT_FALSE(script_named(folder.write("c.py", "#!/usr/bin/python3\n")));
  EXPECT_FALSE(script_named("/bin/sh"));
  EXPECT_FALSE(script_named(folder / "missing.sh"));
}

TEST(DeviceWarning, NamesTheLineAndTheFix) {
  EXPECT_THAT(draft_of("#!/bin/sh\n\nexport CUDA_VISIBLE_DEVICES=0\n").warnings,
              ElementsAre(AllOf(HasSubstr("job.sh, line 3"), HasSubstr("Remove"))));
}

TEST(DeviceWarning, FindsEachWayOfPickingCards) {
  for (const char* line : {"CUDA_VISIBLE_DEVICES=\"0,1\" gmx", "export CUDA_VISIBLE_DEVICES=$(pick)",
                           "echo $CUDA_VISIBLE_DEVICES; unset CUDA_VISIBLE_DEVICES",
                           "setenv CUDA_VISIBLE_DEVICES 1", "os.environ['CUDA_VISIBLE_DEVICES'] = '1'"}) {
    EXPECT_EQ(line_that_picks_devices(line), 1) << line;
  }
}

TEST(DeviceWarning, PassesScriptsThatOnlyReadOrShareOutTheirOwnCards) {
  for (const char* script :
       {"# export CUDA_VISIBLE_DEVICES=0", "echo CUDA_VISIBLE_DEVICES=$CUDA_VISIBLE_DEVICES",
        "OLD_CUDA_VISIBLE_DEVICES=0",
        "for card in ${CUDA_VISIBLE_DEVICES//,/ }; do\n CUDA_VISIBLE_DEVICES=$card run &\ndone"}) {
    EXPECT_EQ(line_that_picks_devices(script), std::nullopt) << script;
  }
}

TEST(Scripts, AnyJumbleOfDirectivesIsTranslatedOrRefusedWithAMessage) {
  const Words pieces{"\n#SBATCH ",
                     "\n#BSUB ",
                     "\n#GPUQ ",
                     " -n",
                     " -c",
                     " -N",
                     " -G",
                     " -o ",
                     " -R ",
                     " -gpu ",
                     " -W ",
                     " -t",
                     " --gres=gpu:",
                     " --mem-per-cpu=",
                     " --gpus-per-task=",
                     " --ntasks-per-gpu=",
                     " --cpus=",
                     "rusage[gpu=",
                     "span[ptile=",
                     "num=",
                     "]",
                     "0",
                     "1",
                     "2",
                     "1000000",
                     " ",
                     ":",
                     "-",
                     "%",
                     "{",
                     "\\",
                     "\"",
                     "\u201C",
                     "\u2013",
                     "\u00A0",
                     "\xE2",
                     "<<a",
                     "\na"};
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  int translated = 0;
  for (int round = 0; round < 5000; ++round) {
    auto script = pieces[random() % 3];
    for (auto count = random() % 8; count > 0; --count) script += pieces[random() % pieces.size()];
    JobSpec spec;
    try {
      spec = draft_of(script).submission.spec;
    } catch (const Error&) {
      continue;
    }
    ++translated;
    EXPECT_GT(spec.request.cpus.value_or(1), 0) << script;
    EXPECT_NO_THROW(as_job_7(spec.output.pattern)) << script;
  }
  EXPECT_GT(translated, 500);
}

}  // namespace
}  // namespace gpuq::test
