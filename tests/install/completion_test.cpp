#include "support/expect.h"
#include "support/lab.h"

namespace gpuq::test {
namespace {

// What bash offers at the end of the line.
std::string offered(const Lab& lab, std::string_view line) {
  return lab
      .shell(fmt::format(
          R"(. {}; COMP_LINE={}; COMP_POINT=${{#COMP_LINE}}; _gpuq gpuq; printf %s "${{COMPREPLY[*]}}")",
          shell_quote(source_path("packaging/gpuq.bash").native()), shell_quote(line)))
      .out;
}

TEST(Completion, OffersCommandsOptionsAndVerbs) {
  const Lab lab;
  EXPECT_EQ(offered(lab, "gpuq sub"), "submit");
  EXPECT_EQ(offered(lab, "gpuq sup"), "") << "supervise is not for users";
  EXPECT_EQ(offered(lab, "gpuq help doc"), "doctor");
  EXPECT_EQ(offered(lab, "gpuq daemon st"), "status start stop");
  EXPECT_EQ(offered(lab, "gpuq submit -g 2 --name x --gpu-m"), "--gpu-memory");
  EXPECT_EQ(offered(lab, "gpuq logs job --fo"), "--follow");
}

TEST(Completion, LeavesValuesAndOtherProgramsWordsToTheShell) {
  const Lab lab;
  for (const char* line : {"gpuq submit gmx --gpu", "gpuq submit -- --gpu", "gpuq submit --output ",
                           "gpuq submit --output=", "gpuq sbatch --", "gpuq supervise ", "gpuq nonsense -"})
    EXPECT_EQ(offered(lab, line), "") << line;
}

TEST(Completion, OffersJobsButStartsNoDaemon) {
  const Lab lab;
  EXPECT_EQ(offered(lab, "gpuq cancel "), "");
  EXPECT_FALSE(exists(lab.home()));
  ASSERT_EQ(
      lab.shell("gpuq submit --hold true && gpuq submit --hold --name $'$(x):\\t' --array 1-3 true").status,
      0);
  EXPECT_EQ(offered(lab, "gpuq cancel "), "1 2");
  EXPECT_EQ(offered(lab, "gpuq submit --after "), "1 2");
}

TEST(Completion, WorksAtZshsPrompt) {
  const Lab lab;
  if (lab.shell("command -v zsh").status != 0) GTEST_SKIP() << "this needs zsh";
  lab.folder.write("functions/_gpuq", os::read_file(source_path("packaging/gpuq.zsh")));
  lab.folder.write("water.sh", "");
  lab.folder.write("type.zsh", R"(zmodload zsh/zpty
zpty shell 'TERM=dumb zsh -fi'
zpty -w shell 'fpath=($PWD/functions $fpath); autoload compinit; compinit -uD; bindkey -e; PS1=re""ady'
zpty -r shell seen '*ready*'
zpty -w shell $'gpuq subm\t--gpu-mem\t1G wat\t\C-aecho > typed \C-e; echo fin""ished'
zpty -r shell seen '*finished*'
)");
  lab.shell("timeout 120 zsh -f type.zsh");
  EXPECT_EQ(lab.read("typed"), "gpuq submit --gpu-memory 1G water.sh\n");
}

}  // namespace
}  // namespace gpuq::test
