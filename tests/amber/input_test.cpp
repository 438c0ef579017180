#include <fmt/core.h>

#include "md/amber_cutting.h"
#include "support/expect.h"
#include "support/files.h"

namespace gpuq::test {
namespace {

using md::amber::Input;

TEST(AmberInput, IsReadAsPeopleWriteIt) {
  for (const auto* text : {
           "title\n &cntrl\n  nstlim=500, dt=0.002,\n /\n",
           "\xEF\xBB\xBF&CNTRL NSTLIM = +500 DT = 2.D-3 &END",
           "R&D, nstlim=1\r\n $cntrl\r\n nstlim=500, ! nstlim=7 /\r\n dt=.002\r\n $end\r\n",
           "t\n &ewald nfft1=64 /\n\n &cntrl nstlim=9, restraintmask=':1 & !@/H', nstlim\n=500,dt=2e-3/\n",
           "& so on\n &cntrl, nstlim=500, dt=0.002 /\n &cntrl nstlim=3 /\n",
       }) {
    const Input input(text, "md.in");
    EXPECT_EQ(input.control().whole("nstlim"), 500) << text;
    EXPECT_EQ(input.control().real("dt"), 0.002) << text;
    const Input changed(input.with({{"nstlim", "20"}, {"irest", "1"}}), "copy");
    EXPECT_EQ(changed.control().whole("nstlim"), 20) << changed.text();
    EXPECT_EQ(changed.control().whole("irest"), 1) << changed.text();
    EXPECT_EQ(changed.control().real("dt"), 0.002) << changed.text();
  }
}

TEST(AmberInput, ACopyKeepsEveryOtherByte) {
  EXPECT_EQ(Input("Heat\r\n &cntrl NSTLIM = 5, ! five\r\n /\r\nDISANG=r\r\n", "")
                .with({{"nstlim", "70"}, {"ig", "-1"}}),
            "Heat\r\n &cntrl\r\n  ig=-1, NSTLIM = 70, ! five\r\n /\r\nDISANG=r\r\n");
}

TEST(AmberInput, FaultsAreNamedWithTheirLine) {
  EXPECT_THAT([] { Input("no namelist\n", "md.in"); },
              fails_with("md.in has no line that starts with &cntrl"));
  EXPECT_THAT([] { Input("t\n &cntrl nstlim=5\n &wt /\n", "md.in"); },
              fails_with("md.in, line 2: &cntrl has no end"));
  EXPECT_THAT([] { Input("t\n &cntrl\n nstlim=5e6 /", "md.in").control().whole("nstlim"); },
              fails_with("md.in, line 3: nstlim must be a whole number, not 5e6"));
}

std::string obstacle_in(const std::string& settings, const std::string& more = "",
                        const std::string& restraints = "") {
  const TempFolder folder;
  folder.write("dist.rst", restraints);
  const Input input(fmt::format("t\n &cntrl nstlim=1000,\n {} /\n{}", settings, more), "md.in");
  return md::amber::obstacle_to_cutting(input, folder.path()).value_or("");
}

TEST(AmberCutting, NamesTheSettingThatARestartWouldChange) {
  for (const std::string setting : {"jar=1", "numexchg=100", "icfe=1", "igamd=3", "iamd=1", "icnstph=2",
                                    "plumed=1", "infe=1", "imin=5", "ntt=10", "ntr=1"})
    EXPECT_THAT(obstacle_in("ntp=1, " + setting), testing::StartsWith(setting + " (md.in, line 3): "));
  EXPECT_THAT(obstacle_in("nmropt=1", " &wt TYPE='TEMP0', istep1=0, istep2=900, value1=0, value2=300 /\n"),
              HasSubstr("&wt istep2=900 (md.in, line 4)"));
  EXPECT_THAT(obstacle_in("nmropt=1", " &wt type='END' /\nDISANG = dist.rst\n",
                          "# pull\n &rst iat=1,2, ifvari=1 /\n"),
              HasSubstr("ifvari=1 (dist.rst, line 2)"));
}

TEST(AmberCutting, WrappingWouldMoveWhatIsRestrained) {
  EXPECT_THAT(obstacle_in("ntr=1, iwrap=1"), testing::StartsWith("iwrap=1 (md.in, line 3): "));
  EXPECT_THAT(obstacle_in("nmropt=1, iwrap=1", " &wt type='END' /\nDISANG=dist.rst\n", " &rst iat=1,99 /\n"),
              testing::StartsWith("iwrap=1"));
  EXPECT_EQ(obstacle_in("nmropt=1, iwrap=1", " &wt type='END' /\n"), "");
}

TEST(AmberCutting, AllowsWhatARestartKeeps) {
  for (const auto* settings : {"ntt=3, ig=7, ntp=1, barostat=2", "ntr=1, ntb=1", "ntt=11", "jar=0, icfe=0"})
    EXPECT_EQ(obstacle_in(settings), "");
  EXPECT_EQ(obstacle_in("nmropt=0", " &wt type='TEMP0', istep2=900 /\n"), "");
  EXPECT_EQ(obstacle_in("nmropt=1",
                        " &wt type='DUMPFREQ', istep1=50 /\n &wt type='REST', value1=2 /\n &wt type='END' /\n"
                        "DISANG=dist.rst\nDUMPAVE=dist.dat\n",
                        " &rst iat=1,2, r2=5, rk2=10 /\n"),
            "");
}

}  // namespace
}  // namespace gpuq::test
