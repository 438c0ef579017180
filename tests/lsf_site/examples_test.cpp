// The scripts of examples/lsf-site, with stand-ins for the engines.

#include <set>

#include "lsf_site/lsf_user.h"
#include "support/fake_gpus.h"

namespace gpuq::test {
namespace {

// It says what it was given, writes the log that it is asked for, and stays until it is let go.
constexpr std::string_view stand_in_engine = R"(#!/bin/bash
echo "${0##*/} sees $CUDA_VISIBLE_DEVICES"
for word; do [[ $word != *.log ]] || echo "${0##*/}" >"$word"; done
touch "$SITE/started.$LSB_JOBID"
while [[ -e $SITE && ! -e $SITE/go ]]; do sleep 0.05; done
)";

class ExampleSite : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    if (has_driver()) gpus.emplace(lab);
    // The driver's cards would otherwise come with this computer's cores and memory, which may be too few.
    lab.environment["HWLOC_SYNTHETIC"] = "numa:1(memory=64GB) core:4 pu:1";
    lab.environment["SITE"] = lab.folder / "site";
    lab.environment["EXAMPLES"] = source_path("examples/lsf-site");
    for (const auto* engine : {"amber/bin/pmemd.cuda.MPI", "lammps/lmp", "namd/charmrun", "namd/namd2",
                               "gromacs/bin/gmx", "matlab/bin/matlab"})
      lab.folder.write(Path("site") / engine, stand_in_engine);
    lab.out("gpuq install -q $SITE/bin; mkdir inputs");
    lab.configure("bind = false\n" + lab.out("sed s,/opt/site,$SITE, $EXAMPLES/gpuq.toml"));
  }

  // A fake driver's cards are leased, as real ones are. The demo machine's are not.
  static bool has_driver() { return GetParam(); }

  // What `lsload -l`, `bhosts -l`, gpu-free and elim say is free, and what `bhosts -l` says is reserved.
  std::string counts() const {
    return lab.out(R"({ lsload -l | awk 'NR > 1 {print $NF}'; bhosts -l | awk '/Total|Reserved/ {print $NF}'
                        echo "[$(gpu-free)]"; elim --once; } | xargs)");
  }

  LsfUser lab;
  std::optional<FakeGpus> gpus;
};

TEST_P(ExampleSite, FourJobsAtOnceGetFourCardsAndEveryToolAgrees) {
  EXPECT_EQ(counts(), "4.0 4.0 0.0 [0,1,2,3] 1 gpu 4\n");
  lab.out(
      "for script in three-engines gromacs matlab three-engines gromacs; "
      "do bsub <$EXAMPLES/$script.bsub; done");
  lab.await_output("ls site/started.* | wc -l", "4\n");

  EXPECT_EQ(lab.out("bjobs -noheader -o stat | xargs"), "RUN RUN RUN RUN PEND\n");
  EXPECT_EQ(counts(), "0.0 0.0 4.0 [] 1 gpu 0\n");
  const auto remarks = lab.shell("gpu-info").err;
  std::set<std::string> places;
  for (const std::string job : {"1", "2", "3", "4"}) {
    const auto place = lab.out("bjobs -noheader -o gpu_alloc " + job);
    const int card = std::stoi(place.substr(place.find(':') + 1));
    const auto output = lab.out("bpeek " + job);
    EXPECT_THAT(output, HasSubstr("\nGPU allocation instance " + place));
    EXPECT_THAT(output, HasSubstr(fmt::format(" sees {}\n", gpus ? gpus->cuda_index(card) : card)));
    EXPECT_THAT(remarks, HasSubstr(fmt::format("GPU {} is allocated", card)));
    places.insert(place);
  }
  EXPECT_EQ(places.size(), 4);

  lab.folder.write("site/go", "");
  lab.await_states("1 2 3 4 5", "DONE DONE DONE DONE DONE");
  EXPECT_EQ(counts(), "4.0 4.0 0.0 [0,1,2,3] 1 gpu 4\n");
  EXPECT_EQ(lab.out("cat amber.4.log lammps.4.log"), "pmemd.cuda.MPI\nlmp\n");
  EXPECT_THAT(lab.read("namd.4.log"), HasSubstr("/namd2 "));
}

INSTANTIATE_TEST_SUITE_P(Machines, ExampleSite, testing::Bool());

}  // namespace
}  // namespace gpuq::test
