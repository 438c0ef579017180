#include "support/expect.h"
#include "support/queue_lab.h"

namespace gpuq::test {
namespace {

class Scratch : public testing::Test {
 protected:
  Scratch() { keep_for("14d"); }

  void keep_for(std::string_view duration) const {
    lab.configure(fmt::format("scratch = ['{0}/a', '{0}/b']\nscratch_keep = '{1}'",
                              lab.folder.path().native(), duration));
  }
  bool exists(const Path& name) const { return std::filesystem::exists(lab.folder / name); }

  // Folders expire in order, so once a later job's has gone, every earlier one has been dealt with.
  void await_expiry() const {
    const auto job = lab.submit({}, "touch $GPUQ_SCRATCH/file");
    lab.wait(job);
    EXPECT_TRUE(eventually([&] { return !exists("a/" + job); }));
  }

  QueueLab lab;
};

TEST_F(Scratch, EmptyFoldersGoAndOthersStayWhateverTheExitCode) {
  const auto good = lab.submit({}, "test -d b/1 && echo frames >$GPUQ_SCRATCH/run.nc");
  const auto bad = lab.submit({}, "echo frames >b/2/run.nc; exit 1");
  EXPECT_EQ(lab.wait(good), 0);
  EXPECT_EQ(lab.wait(bad), 1);
  EXPECT_EQ(lab.read("a/1/run.nc"), "frames\n");
  EXPECT_EQ(lab.read("b/2/run.nc"), "frames\n");
  EXPECT_FALSE(exists("b/1") || exists("a/2"));
  EXPECT_EQ(lab.field(bad, "scratch"), fmt::format("[\"{}\"]", (lab.folder / "b/2").native()));
}

TEST_F(Scratch, AKeptFolderGoesWhenItsTimeIsUpEvenAfterARestart) {
  const auto young = lab.submit({}, "touch a/1/file");
  lab.wait(young);
  keep_for("1s");
  lab.wait(lab.submit({}, "mkdir a/2/deep; touch a/2/deep/file"));
  lab.shell("gpuq daemon stop; gpuq daemon start");
  EXPECT_TRUE(eventually([&] { return !exists("a/2"); }));
  EXPECT_TRUE(exists("a/1/file"));
}

TEST_F(Scratch, AFolderThatWasAlreadyThereIsNeverRemoved) {
  keep_for("0");
  lab.folder.write("a/1/thesis", "years of work");
  std::filesystem::create_directories(lab.folder / "b/1");
  const auto job = lab.submit({}, "touch $GPUQ_SCRATCH/file");
  lab.wait(job);
  await_expiry();
  EXPECT_THAT(lab.output(job), HasSubstr("a/1 was already there"));
  EXPECT_EQ(lab.read("a/1/thesis"), "years of work");
  EXPECT_FALSE(exists("a/1/file"));
  EXPECT_TRUE(exists("b/1"));
}

TEST_F(Scratch, NorIsOneThatHasTakenItsPlace) {
  keep_for("0");
  lab.folder.write("precious/data", "kept");
  lab.folder.write("mine/data", "kept");
  lab.wait(lab.submit({}, "rmdir a/1 b/1; ln -s ../precious a/1; mv mine b/1"));
  await_expiry();
  EXPECT_EQ(lab.read("a/1/data"), "kept");
  EXPECT_EQ(lab.read("b/1/data"), "kept");
}

TEST_F(Scratch, OneWhoseNoteCannotBeReadIsKeptAndHarmsNobody) {
  keep_for("0");
  lab.wait(lab.submit({}, "mkdir a/1/.gpuq-scratch"));
  await_expiry();
  EXPECT_TRUE(exists("a/1"));
}

TEST_F(Scratch, ARootThatFailsPausesTheQueueInsteadOfFailingItsJobs) {
  const auto job = lab.submit({"--hold"}, "echo once >>ran");
  std::filesystem::remove(lab.folder / "b");
  lab.folder.write("b", "a file, where a disk was mounted");
  EXPECT_THAT(lab.gpuq({"submit", "true"}).err, HasSubstr("cannot make scratch folders in"));
  lab.gpuq({"release", job});
  EXPECT_TRUE(eventually(
      [&] { return lab.gpuq({"why", job}).out.find("cannot create the scratch") != std::string::npos; }));

  lab.shell("rm b; mkdir b");
  EXPECT_EQ(lab.wait(job), 0);
  EXPECT_EQ(lab.read("ran"), "once\n");
}

}  // namespace
}  // namespace gpuq::test
