// Files that the real sander wrote, whole and as a kill would leave them.

#include "support/files.h"

#include "md/amber_files.h"
#include "support/expect.h"

namespace gpuq::test {
namespace {

class AmberFiles : public testing::Test {
 protected:
  static std::string written(const char* name) {
    return os::read_file(source_path("tests/amber/data") / name);
  }

  std::string damage(std::string_view bytes, const md::amber::System& system = {.atoms = 22}) const {
    return md::amber::damage_in_restart(folder.write("restart", bytes), system).value_or("");
  }

  TempFolder folder;
};

TEST_F(AmberFiles, ARestartIsSoundOnlyIfItIsAllThere) {
  for (const auto* name : {"restart.nc", "restart.rst7"}) {
    const auto bytes = written(name);
    EXPECT_EQ(damage(bytes), "");
    for (std::size_t missing = 1; missing <= bytes.size(); missing += 13)
      ASSERT_NE(damage(bytes.substr(0, bytes.size() - missing)), "") << name << " less " << missing;
    EXPECT_EQ(damage(bytes, {.atoms = 21}), "it is of another system");
    EXPECT_NE(damage(bytes, {.atoms = 22, .periodic = true}), "");
  }
}

TEST_F(AmberFiles, ARestartOfFullSizeMayBeUnwrittenOrOverflowed) {
  auto netcdf = written("restart.nc");
  netcdf.replace(netcdf.size() - 96, 96, 96, '\0');
  EXPECT_EQ(damage(netcdf), "its velocities are unwritten or not numbers");
  EXPECT_EQ(damage(netcdf, {.atoms = 22, .partly_frozen = true}), "");
  auto text = written("restart.rst7");
  EXPECT_THAT(damage(text.replace(text.size() - 13, 12, 12, '*')), HasSubstr("asterisks"));
}

TEST_F(AmberFiles, NoByteOfAHeaderCanDoWorseThanDamage) {
  const auto bytes = written("restart.nc");
  for (std::size_t at = 4; at < 564; at += 3) {
    auto changed = bytes;
    changed[at] = '\xFF';
    EXPECT_NO_THROW(damage(changed)) << at;
  }
}

TEST_F(AmberFiles, FramesAreCountedAndCutInEachFormat) {
  for (const auto& series : {md::amber::Series{"five-frames.nc"},
                             {"five-frames.mdcrd", 5, 1, 7},
                             {"five-frames.mden", 5, 10, 10},
                             {"five-rows.dump", 5, 0, 1, true}}) {
    SCOPED_TRACE(series.file);
    EXPECT_EQ(frames_in(folder.path(), series), 0);
    const auto bytes = written(series.file.c_str());
    folder.write(series.file, bytes);
    EXPECT_EQ(frames_in(folder.path(), series), 5);
    folder.write(series.file, bytes.substr(0, bytes.size() - 1));
    EXPECT_EQ(frames_in(folder.path(), series), 4);
    cut_to_frames(folder.path(), series, 2);
    EXPECT_EQ(frames_in(folder.path(), series), 2);
  }
  EXPECT_EQ(os::read_file(folder / "five-frames.nc").substr(4, 4), std::string("\0\0\0\2", 4));
}

}  // namespace
}  // namespace gpuq::test
