#include "tune/scripts.h"

#include "support/expect.h"
#include "support/lab.h"
#include "tune/views.h"

namespace gpuq::test {
namespace {

tune::Tuning with_two_replicas(const Words& command) {
  return {
      .command = command,
      .candidates = {{.layout = {.cores = 2, .runs = 2}, .variant = {.command = command}, .speeds = {5}}}};
}

TEST(TunedScript, GivesEachReplicaItsInputsAndTheFoldersOfItsOutputs) {
  const Lab lab;
  lab.folder.write("force field/argon", "");
  lab.folder.write("frames/old.dump", "");
  auto tuning = with_two_replicas({"lmp"});
  tuning.folder = lab.folder.path();
  tuning.inputs = {"force field/argon"};
  tuning.outputs = {"frames/new.dump", "made-by-the-run/log"};
  // Up to the farm.
  const auto script = advised_script(tuning, tuning.candidates[0], tune::Directives::Slurm);
  lab.shell(script.substr(0, script.rfind('|')));
  EXPECT_EQ(lab.shell("cd replica-2 && find * | sort").out, "force field\nforce field/argon\nframes\n");
}

TEST(TunedScript, ReplicasMustNotShareAnOutput) {
  auto tuning = with_two_replicas({"lmp"});
  tuning.outputs = {"/dev/null", "stage/../md.dcd"};
  EXPECT_EQ(replica_clash(tuning, tuning.candidates[0]), std::nullopt);
  tuning.outputs.emplace_back("../md.dcd");
  EXPECT_THAT(replica_clash(tuning, tuning.candidates[0]).value_or(""),
              HasSubstr("All 2 runs would write to ../md.dcd"));
  EXPECT_EQ(replica_clash(tuning, {}), std::nullopt);
}

TEST(TuningPage, UsersTextStaysText) {
  const std::string markup = "<script>alert(1)</script>";
  auto tuning = with_two_replicas({"lmp", "-in", markup});
  tuning.program = tuning.machine = tuning.unit = tuning.candidates[0].variant.label = markup;
  tuning.inputs = tuning.notes = {markup};
  tuning.candidates.push_back({.variant = {.command = {"lmp"}}, .failure = markup});
  const auto page = tuning_page(tuning, tune::Directives::Slurm);
  EXPECT_THAT(page, HasSubstr("&lt;script&gt;alert"));
  EXPECT_THAT(page, Not(HasSubstr("<script>alert")));
}

}  // namespace
}  // namespace gpuq::test
