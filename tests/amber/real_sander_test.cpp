#include "bench.h"

namespace gpuq::test {
namespace {

// Capped alanine at constant energy, so that a run which was cut can be held against one that was not.
class RealSander : public AmberBench {
 protected:
  void SetUp() override {
    if (lab.shell("type sander tleap cpptraj").status != 0)
      GTEST_SKIP() << "AmberTools' sander, tleap and cpptraj are not on PATH";
    lab.folder.write(
        "leap.in",
        "source leaprc.protein.ff14SB\nm = sequence {ACE ALA NME}\nsaveamberparm m top start.rst7\nquit\n");
    ASSERT_EQ(lab.shell("tleap -f leap.in").status, 0);
    command.front() = "sander";
  }

  // The limit on a file's size kills it in the middle of a frame, and always of the same one.
  int run_in_parts(const std::string& formats) {
    write_input("nstlim=600, dt=0.0005, cut=99, tempi=300, ig=5, nscm=0, ntpr=600, ntwx=5, ntwr=50, " +
                formats);
    EXPECT_EQ(
        lab.shell("sander -i md.in -p top -c start.rst7 -r uncut.rst7 -x uncut.crd -o uncut.out").status, 0);
    int parts = 0;
    for (; parts < 20 && !complete(); ++parts) {
      run("ulimit -c 0 -f 14;");
      amber.tidy(stage);
    }
    return parts;
  }

  // How many frames there are, and how many of them lie within that many Å of the uncut run's.
  std::string likeness(const std::string& uncut, const std::string& parts, double tolerance) const {
    lab.folder.write("compare.in", fmt::format("parm top\n{}rmsd nofit reftraj {} out rmsd.dat "
                                               "prec 14.10\nrun\n",
                                               parts, uncut));
    return lab
        .shell(fmt::format("cpptraj -i compare.in > compare.out && awk 'NR > 1 {{ near += $2 < {} }} "
                           "END {{ print NR - 1, near }}' rmsd.dat",
                           tolerance))
        .out;
  }
};

TEST_F(RealSander, ARunInPartsIsTheUncutRun) {
  EXPECT_GE(run_in_parts("ntxo=2, ioutfm=1"), 3);
  EXPECT_EQ(saved(), 600);
  EXPECT_EQ(likeness("uncut.crd", "trajin md.crd\ntrajin md.part*.crd\n", 1e-5), "120 120\n");
  EXPECT_EQ(likeness("uncut.rst7", "trajin md.rst7\n", 1e-5), "1 1\n");
}

TEST_F(RealSander, SoItIsWithTextFiles) {
  EXPECT_GE(run_in_parts("ntxo=1, ioutfm=0"), 3);
  EXPECT_EQ(saved(), 600);
  EXPECT_EQ(likeness("uncut.crd", "trajin md.crd\ntrajin md.part*.crd\n", 1e-3), "120 120\n");
  EXPECT_EQ(likeness("uncut.rst7", "trajin md.rst7\n", 1e-4), "1 1\n");
}

}  // namespace
}  // namespace gpuq::test
