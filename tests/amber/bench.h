#pragma once

#include <fmt/core.h>

#include "md/amber_input.h"
#include "md/resumer.h"
#include "support/expect.h"
#include "support/lab.h"

namespace gpuq::test {

// One stage of Amber, which the test starts and starts again as `gpuq launch` would.
class AmberBench : public testing::Test {
 protected:
  AmberBench() {
    lab.folder.write("top", "%VERSION DATE = 1\n%FLAG POINTERS\n%FORMAT(10I8)\n       4       1\n");
    lab.folder.write("start.rst7", "start\n    4\n   1.0000000\n");
    write_input("nstlim=100, ntwx=10, ntwr=20, ntpr=10");
  }

  void write_input(const std::string& settings) const {
    lab.folder.write("md.in", fmt::format("Production\n &cntrl\n  igb=1, {}\n /\n", settings));
  }

  md::StageStart prepare() {
    const md::Subject subject{.command = command};
    auto changed = stage;
    auto start = (stage.memo.empty() ? amber.begin : amber.resume)(subject, changed);
    stage = changed;
    return start;
  }

  // `before` is shell text, such as a variable for the stand-in.
  int run(const std::string& before = "") {
    return lab.shell(before + ' ' + shell_join(prepare().command)).status;
  }

  std::int64_t saved() const { return amber.saved(stage).steps; }
  bool complete() const { return amber.saved(stage).complete; }
  std::string listing(const std::string& pattern) const { return lab.shell("echo " + pattern).out; }

  // The first number of each frame that the stand-in wrote, in all parts.
  std::string frames() const {
    return lab.shell("shopt -s nullglob; awk 'NF == 10 { printf \"%s \", $1 }' md.crd md.part*.crd").out;
  }

  Lab lab;
  const md::Resumer& amber = *md::resumer_of("amber");
  md::Stage stage{.folder = lab.folder.path()};
  Words command{source_path("tests/amber/stand_in/sander"),
                "-i",
                "md.in",
                "-p",
                "top",
                "-c",
                "start.rst7",
                "-r",
                "md.rst7",
                "-x",
                "md.crd",
                "-o",
                "md.out"};
  const std::string all_frames = "1.010 1.020 1.030 1.040 1.050 1.060 1.070 1.080 1.090 1.100 ";
};

}  // namespace gpuq::test
