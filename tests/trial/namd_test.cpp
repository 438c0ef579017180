#include "trial/bench.h"

namespace gpuq::test {
namespace {

TEST(NamdTrial, TimesBothModesAndLeavesTheProjectAlone) {
  Bench bench;
  if (!bench.has("tclsh")) GTEST_SKIP() << "the stand-in for NAMD needs tclsh";
  bench.copy_inputs("namd");
  bench.shell("echo precious | tee md.coor md.dcd last.coor run/md.xst");
  bench.folder.write("common.tcl",
                     "set from ../run\r\nSTRUCTURE = $from/system.psf ;# it's here\r\ntimestep 2\r\n");
  bench.folder.write("stage/md.conf", fmt::format(R"(source ../common.tcl
set out {}
coordinates "${{from}}/system.pdb"
outputName $out/md; DCDfile ../md.dcd
if {{0}} {{
  exec rm ../md.dcd
}} else {{
  xstFile $from/md.xst
}}
outputTiming 1000000
minimize 100000
output ../last
for {{set i 0}} {{$i < 9}} {{incr i}} {{ run [expr 10 * 2] }}
)",
                                                  bench.folder.path().native()));
  const auto benchmark = bench.study({Bench::stand_in("namd3"), "+p32", "+devices", "5", "../stage/md.conf"});
  EXPECT_EQ(benchmark.atoms, 3);
  EXPECT_THAT(benchmark.inputs, testing::Contains("../stage/../common.tcl"));
  EXPECT_THAT(md::variants_for(benchmark, {}).why_none, HasSubstr("does not start without one"));
  const auto resident = bench.attempt(benchmark, {.gpus = 1});
  EXPECT_NEAR(resident.speed.value_or(0), 100, 0.01) << resident.failure;
  const auto offloaded = bench.attempt(benchmark, {.gpus = 2, .cpus = 2, .cores = 2}, 1);
  EXPECT_NEAR(offloaded.speed.value_or(0), 50, 0.01) << offloaded.failure;
  EXPECT_EQ(offloaded.gpus_used, 2);
}

TEST(NamdTrial, FollowsTheUsualWaysToReadABoxAndARestart) {
  Bench bench;
  if (!bench.has("tclsh")) GTEST_SKIP() << "the stand-in for NAMD needs tclsh";
  bench.copy_inputs("namd");
  bench.folder.write("box.str", " SET BOXTYPE  = RECT\n SET A = 3\n");
  bench.folder.write("the last.xsc", "1000 0 0\n");
  bench.folder.write("run/box.tcl", "precious");
  bench.folder.write("run/md.conf",
                     R"(exec tr "\[:upper:\]" "\[:lower:\]" < ../box.str | sed -e "s/ =//g" > box.tcl
source box.tcl
proc step_in { xscfile } {
  set stream [open $xscfile r]
  return [lindex [gets $stream] 0]
}
set last "../the last"
if { [file exists $last.xsc] } { set first [step_in $last.xsc] }
if { $boxtype == "rect" } { timestep $a }
puts "From step $first"
structure system.psf
outputName md
run 1000
)");
  const auto result = bench.attempt(bench.study({Bench::stand_in("namd3"), "md.conf"}), {.gpus = 1});
  EXPECT_NEAR(result.speed.value_or(0), 100, 0.01) << result.failure;
  EXPECT_THAT(os::read_file(bench.trial / "gpuq-screen.log"),
              testing::ContainsRegex("From step 1000\n.*TIMESTEP +3"));
}

TEST(NamdTrial, RefusesWhatItCannotMakeSafe) {
  const Bench bench;
  for (const std::string line : {"exec rm a", "set f [open a w]", "set f [open [exec ls]]", "file delete a",
                                 "if {1} { cd .. }", "colvars on", "structure $unknown", "outputName {/a b}",
                                 "$command a", "novel /a", "source md.conf", "cwd /a"}) {
    bench.folder.write("run/md.conf", "# A comment\n" + line + "\nrun 20\n");
    EXPECT_THAT([&] { bench.study_as({}, {"namd3", "md.conf"}); }, fails_with("md.conf, line 2:")) << line;
  }
}

TEST(NamdTrial, RefusesAConfigurationThatGrowsWithoutEnd) {
  const Bench bench;
  std::string doubling = "set a x\n";
  for (int times = 0; times < 50; ++times) doubling += "set a $a$a\n";
  for (const auto& [text, cause] : {std::pair(doubling, "expand to more than the limit of 8M"),
                                    {std::string(200'001, ';'), "200000 commands"},
                                    {"set a ${b", "no closing brace"}}) {
    bench.folder.write("run/md.conf", "run 20\n" + text);
    EXPECT_THAT([&] { bench.study_as({}, {"namd3", "md.conf"}); }, fails_with(cause));
  }
}

}  // namespace
}  // namespace gpuq::test
