#include <ctime>
#include <random>

#include "dialect/drafts.h"
#include "dialect/lsf/option_values.h"
#include "dialect/lsf/translate.h"
#include "support/files.h"
#include "syntax/amounts.h"

namespace gpuq::test {
namespace {

Draft bsub_draft(const Words& words, std::string_view script, const LsfSettings& site = {}) {
  Source source{.script = make_script("", script)};
  lsf::GivenOptions typed;
  lsf::take_options(words, typed, source.remarks);
  return lsf::translate(source, typed, site).draft;
}

JobSpec bsub_with(const Words& words, std::string_view script, const LsfSettings& site = {}) {
  return bsub_draft(words, script, site).submission.spec;
}

// The refusal's first line, and what stands from its mark on.
std::pair<std::string, std::string> marked_fault(const std::string& option, const std::string& value) {
  try {
    bsub_draft({option, value}, "date");
  } catch (const Error& error) {
    const auto lines = split(error.what(), '\n');
    if (lines.size() == 3) return {std::string(lines[0]), std::string(lines[1].substr(lines[2].find('^')))};
    return {error.what(), "no mark"};
  }
  return {"accepted", ""};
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
  EXPECT_EQ(spec.errors, (OutputFile{"err.{array_id}", true}));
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
      {"-gpu num=1:gmodel=TeslaK80-12G:", {1, "TeslaK80", 12 * gibibyte}},
      {"-gpu gmodel=A100-SXM4", {1, "A100-SXM4"}},
      {"-R 'rusage[ngpus_physical=2.00:gmodel=K20m]'", {2, "K20m"}},
      {"-n 2 -R 'RUSAGE[ GPU = 1/host, mem=1.5GB, ]'", {.gpus = 1, .cpus = 2, .memory = 1536 * mebibyte}},
      {"-R rusage[gpu4=1:gpu=0]", {.gpus = 1}},
      {"-R 'rusage[gpu=2 || gpu=1:mem=10]'", {.gpus = 2}},
      {"-R '{rusage[gpu=2]} || {rusage[gpu=1]}@10'", {.gpus = 2}},
      {"\u2013R \u201Crusage[gpu=1]\u00A0span[hosts=1]\u201D", {.gpus = 1}},
      {"-n 2 -R 'rusage[gpu=1] affinity[thread(3)*2]'", {.gpus = 2, .cpus = 12}},
      {"-n 2 -R 'affinity[core(4,exclusive=(core,injob)):distribute=pack(numa=1)]'", {.cpus = 8}},
      {"-x", {.whole_machine = true}},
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

TEST(Lsf, OptionsReachTheJobsSpec) {
  const auto spec =
      bsub_with({}, "#BSUB -q 'a b' -r -b 2030:1:2:3:4 -B -Ne -u ann -P p -g /g -Jd text -n 3 -w 1");
  EXPECT_EQ(spec.queue, "a,b");
  EXPECT_EQ(spec.rerun, Rerun::IfInterrupted);
  EXPECT_EQ(format_time(spec.not_before.value()), "2030-01-02 03:04:00");
  EXPECT_EQ(spec.mail, (MailWishes{.address = "ann", .begin = true, .fail = true, .each_task = true}));
  const std::map<std::string, std::string> labels{
      {"project", "p"}, {"job_group", "/g"}, {"comment", "text"}, {"slots", "3"}, {"dependency", "1"}};
  EXPECT_EQ(spec.labels, labels);
  EXPECT_EQ(bsub_with({"-rn"}, "#BSUB -r").rerun, Rerun::OnRequest);
}

TEST(Lsf, AFolderAsOutputGetsAFileNamedAfterTheJob) {
  EXPECT_EQ(as_job_7(bsub_with({"-o", "."}, "date").output.pattern), "./7.out");
}

TEST(Lsf, SlurmsSpellingOfTheJobsNumberGetsANotice) {
  EXPECT_THAT(draft_of("#BSUB -o md.%j.out -e md.%j.err").notices, ElementsAre(HasSubstr("number is %J")));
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
  EXPECT_THAT(
      draft_of("#BSUB -o out -R 'swp>1 rusage[tmp=1]' -gpu mps=per_gpu").notices,
      ElementsAre(HasSubstr("'swp' in select[]"), HasSubstr("rusage[tmp]"), HasSubstr("mps=per_gpu")));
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
  for (const std::string name : {"a[0-4]", "a[1-4", "a[]", "a[4-1]", "a[1]b", "a[1-2000000]"})
    EXPECT_THAT([&] { draft_of("#BSUB -J " + name); }, fails_with("line 1: " + name + ": Bad job name"));
}

TEST(Lsf, AMalformedStringIsRefusedWithThePlaceMarked) {
  struct Case {
    std::string option, value, cause, from_mark;
  };
  const std::vector<Case> cases{
      {"-R", "rusage[gpu=1", "never closed", "[gpu=1"},
      {"-R", "rusage[gpu=1]]", "expected a section", "]"},
      {"-R", "rusage[gpu=1 span[hosts=1]", "expected ']'", "span[hosts=1]"},
      {"-R", "rusage[gpu=]", "gpu has no value", "]"},
      {"-R", "rusage[gpu]", "expected '='", "]"},
      {"-R", "rusage[gpu=one]", "'one'", "one]"},
      {"-R", "rusage[gpu=-1]", "'-1'", "-1]"},
      {"-R", "rusage[gpu=0.5]", "whole GPUs", "0.5]"},
      {"-R", "rusage[gpu=1/core]", "not a scope", "core]"},
      {"-R", "rusage[mem=4X]", "not a size", "4X]"},
      {"-R", "rusage[gpu=1 || gpu=x]", "'x'", "x]"},
      {"-R", "rusage(gpu=1)", "written rusage[...]", "rusage(gpu=1)"},
      {"-R", "span[host=1]", "Did you mean 'hosts'?", "host=1]"},
      {"-R", "span[ptile=0]", "'0'", "0]"},
      {"-R", "select[mem>]", "expected a resource", "]"},
      {"-R", "select[(a || b]", "expected ')'", "]"},
      {"-R", "select[a & b]", "expected ']'", "& b]"},
      {"-R", "select[hname=='n1]", "never closed", "'n1]"},
      {"-R", "affinity[cores(2)]", "Did you mean 'core'?", "cores(2)]"},
      {"-R", "2*{rusage[gpu=1]} + 4*{a}", "compound", "2*{rusage[gpu=1]} + 4*{a}"},
      {"-gpu", "num=1:mode=fast", "not a value of mode", "fast"},
      {"-gpu", "num=1::mps=no", "expected NAME=VALUE", ":mps=no"},
      {"-gpu", "num=1 mps=no", "expected ':'", "mps=no"},
      {"-gpu", "num=1,mps=no", "'1,mps=no'", "1,mps=no"},
      {"-gpu", "2", "num=2", "2"},
      {"-w", "done(1) & done(2)", "expected && or ||", "& done(2)"},
      {"-w", "done()", "variable empty", ")"},
      {"-w", "don(1)", "Did you mean 'done'?", "don(1)"},
      {"-w", "numdone(1)", "expected ','", ")"},
      {"-w", "exit(1,>x)", "'x'", "x)"},
      {"-w", "done(1[3-1])", "rising range", "3-1])"},
  };
  for (const auto& [option, value, cause, from_mark] : cases)
    EXPECT_THAT(marked_fault(option, value), testing::Pair(HasSubstr(cause), from_mark)) << value;
}

TEST(Lsf, NestingIsLimitedButLengthIsNot) {
  const auto nested = [](int depth) { return std::string(depth, '(') + "a" + std::string(depth, ')'); };
  std::string chain = "a";
  while (chain.size() < 100'000) chain += " && a";
  for (const std::string option : {"-R", "-w"}) {
    EXPECT_EQ(marked_fault(option, nested(lsf::max_nesting)).first, "accepted");
    EXPECT_EQ(marked_fault(option, chain).first, "accepted");
    for (const auto& deep : {nested(lsf::max_nesting + 1), nested(50'000), std::string(100'000, '!')})
      EXPECT_THAT(marked_fault(option, deep).first, HasSubstr("limit of 32"));
  }
}

TEST(Lsf, DamagedStringsAreReadOrRefusedWithAMark) {
  const std::vector<std::pair<std::string, std::string>> sound{
      {"-R", "a && !(mem>=1.5G) select[hname!='n-1'] rusage[gpu=1/task:mem=2||mem=1],span[ptile=2]"},
      {"-R", "{affinity[core(2,same=numa)*2:distribute=pack(numa=1)] order[-ut:r1m]} || {b}@1"},
      {"-gpu", "num=2/host:gmodel=K80-12G:mps=yes,shared:gtile='!':glink=yes"},
      {"-w", "!(done(7[1-3,5]) || 'a*') && exit(b,>=2) && numrun(8,*) && ended(c[*])"},
  };
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  for (const auto& [option, value] : sound) {
    EXPECT_EQ(marked_fault(option, value).first, "accepted");
    for (int trial = 0; trial < 300; ++trial) {
      auto damaged = value;
      const auto piece = value.substr(random() % value.size(), random() % 3);
      damaged.replace(random() % value.size(), random() % 4, piece);
      const auto [cause, from_mark] = marked_fault(option, damaged);
      EXPECT_NE(from_mark, "no mark") << damaged << ": " << cause;
    }
  }
}

TEST(Lsf, ASelectionRulesTheMachineOutOnlyIfThatIsCertain) {
  const lsf::HostFacts host{.name = "n1", .cpus = 32, .gpus = 4, .memory = 128 * gibibyte};
  const auto judge = [&](std::string_view text, const LsfSettings& site) {
    lsf::Scanner scanner(text, "");
    return lsf::judge_selection(scanner, host, site).holds;
  };
  const std::vector<std::pair<std::string, std::optional<bool>>> cases{
      {"mem>=131072 && mem<1TB && ngpus>0 && type==any", true},
      {"mem>128G", false},
      {"ncpus - 2 * 3 - 1 == 25", true},
      {"ngpus>4 && ncpus>32 || gpu=4", true},
      {"hname!=n-2 && hname=='N1.example.org'", true},
      {"hname!=n1", false},
      {"hname==n2", {}},
      {"!gpu80gb", {}},
      {"gpu80gb || ngpus>0", true},
      {"gpu80gb && ngpus>4", false},
      {"defined(gpu4)", true},
  };
  for (const auto& [text, holds] : cases) EXPECT_EQ(judge(text, {}), holds) << text;
  EXPECT_EQ(judge("k20 && !gpu80gb", {.features = {"k20"}}), true);
  EXPECT_EQ(judge("mem>128", {.memory_unit = gibibyte}), false);
  EXPECT_THAT(draft_of("#BSUB -o out -R gpu=1").notices, ElementsAre(HasSubstr("gets no GPU")));
}

TEST(Lsf, ASiteNamesItsOwnGpus) {
  EXPECT_EQ(bsub_with({"-n", "2", "-R", "rusage[K20=1]"}, "date", {.gpu_resources = {"k20"}}).request.gpus,
            2);
}

TEST(Lsf, MemoryIsReadAsItsAuthorMeantIt) {
  struct Case {
    std::string options;
    LsfSettings site;
    std::optional<Bytes> reserved, limit;
  };
  const std::vector<Case> cases{
      {"-n 1 -M 1000000", {}, {}, 1'000'000 * 1024},  // dask-jobqueue
      {"-n 4 -M 2048 -R 'select[mem>=8192] rusage[mem=8192]'", {}, 8 * gibibyte, 8 * gibibyte},  // Nextflow
      {"-n 1 -M 100 -R rusage[mem=200]", {}, 200 * mebibyte, 100 * mebibyte},
      {"-n 4 -M 4GB!", {}, {}, 4 * gibibyte},
      {"-M 1000000", {.memory_unit = mebibyte}, {}, 1'000'000 * mebibyte},
      {"-n 2 -M 3 -R rusage[mem=2]",
       {.memory_unit = gibibyte, .memory_per_slot = true},
       4 * gibibyte,
       6 * gibibyte},
      {"-n 2 -R rusage[mem=2G/host]", {.memory_per_slot = true}, 2 * gibibyte, {}},
  };
  for (const auto& [options, site, reserved, limit] : cases) {
    const auto spec = bsub_with({}, "#BSUB " + options, site);
    EXPECT_EQ(std::pair(spec.request.memory, spec.memory_limit), std::pair(reserved, limit)) << options;
  }
}

TEST(Lsf, AStartTimeIsTheNextSuchMinute) {
  std::tm local{};
  strptime("2025-04-15 12:00:30", "%F %T", &local);
  local.tm_isdst = -1;
  const Time now(Seconds(std::mktime(&local)));
  const std::vector<std::pair<std::string, std::string>> cases{
      {"12:00", "2025-04-15 12:00:00"},
      {"9:05", "2025-04-16 09:05:00"},
      {"31:08:00", "2025-05-31 08:00:00"},
      {"2:29:08:00", "2028-02-29 08:00:00"},
      {"2020:1:2:3:4", "2020-01-02 03:04:00"},
      {"24:00", ""},
      {"2:30:08:00", ""},
      {"12", ""},
      {"a:00", ""},
  };
  for (const auto& [text, meant] : cases) {
    const auto time = lsf::read_begin_time(text, now);
    EXPECT_EQ(time ? format_time(*time) : "", meant) << text;
  }
}

TEST(Lsf, TheManualListsEveryOptionUnderWhatBecomesOfIt) {
  const auto manual = os::read_file(source_path("docs/lsf-options.md"));
  const Words headings{"\n## Options that work", "\n## Accepted with a notice", "\n## Refused"};
  for (const auto& row : lsf::option_table()) {
    const auto start = manual.find(headings.at(static_cast<std::size_t>(row.support)));
    const auto section = manual.substr(start, manual.find("\n## ", start + 1) - start);
    EXPECT_THAT(section, testing::ContainsRegex(fmt::format("`-{}[` ]", row.name))) << row.name;
  }
}

}  // namespace
}  // namespace gpuq::test
