// The fault campaign damages the database at random. These are the exact answers.

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include "job/packed.h"
#include "store/seal.h"
#include "store/store.h"
#include "support/expect.h"
#include "support/files.h"
#include "support/queue_lab.h"

namespace gpuq::test {
namespace {

void overwrite(const Path& file, std::size_t place, std::string_view bytes) {
  const auto opened = os::open_file(file, O_WRONLY);
  ASSERT_EQ(pwrite(opened.get(), bytes.data(), bytes.size(), static_cast<off_t>(place)), std::ssize(bytes));
}

void misspell(const Path& file, std::string_view word) {
  const auto contents = os::read_file(file);
  for (auto place = contents.find(word); place != std::string::npos; place = contents.find(word, place + 1))
    overwrite(file, place, "X");
}

TEST(Seal, EveryChangedByteShows) {
  const auto packed = pack(JobRecord{.user = "ana"});
  const auto stored = sealed(packed);
  EXPECT_EQ(unsealed(stored), packed);
  for (std::size_t place = 1; place < stored.size(); ++place) {
    auto changed = stored;
    ++changed[place];
    EXPECT_FALSE(unsealed(changed)) << place;
  }
  EXPECT_FALSE(unsealed(std::string(stored.size(), '\0')));
}

TEST(Seal, ReadersAndWritersThatKnowNoneStillAgree) {
  const auto packed = pack(JobRecord{.user = "ana"});
  EXPECT_EQ(unsealed(packed), packed);
  EXPECT_EQ(unpacked<JobRecord>(sealed(packed)).user, "ana");
}

TEST(Damage, OnceMetItEndsAllUseAndTheFilesStayAsTheyAre) {
  const TempFolder folder;
  {
    Store store(folder / "db");
    store.add({}, {.script = "remove only this"}, "first");
    store.commit();
  }
  misspell(folder / "db", "only this");
  const auto before = os::read_file(folder / "db");
  {
    Store store(folder / "db");
    store.add({}, {}, "second");
    store.commit();
    EXPECT_THAT([&] { store.payload(JobId{1}); }, fails_with("fails its checksum"));
    EXPECT_THAT([&] { store.add({}, {}, "third"); }, fails_with("`gpuq daemon repair`"));
  }
  EXPECT_THAT([&] { Store store(folder / "db"); }, fails_with("fails its checksum"));
  EXPECT_EQ(os::read_file(folder / "db"), before);

  const auto losses = Store::salvage(folder / "db", folder / "new");
  EXPECT_THAT(losses.scripts, ElementsAre(JobId{1}));
  EXPECT_THAT(losses.records, IsEmpty());
  EXPECT_FALSE(losses.changes);
  EXPECT_EQ(Store(folder / "new").add({}, {}, "third"), JobId{3});
}

TEST(Damage, AReadThatFailsIsNone) {
  const TempFolder folder;
  {
    Store store(folder / "db");
    store.add({}, {.script = "true"}, "first");
    store.commit();
  }
  Store store(folder / "db");
  ssize_t (*const fails)(int, void*, size_t, off64_t) = [](int, void*, size_t, off64_t) -> ssize_t {
    errno = EIO;
    return -1;
  };
  auto* const files = sqlite3_vfs_find(nullptr);
  for (const char* call : {"pread", "pread64"})
    files->xSetSystemCall(files, call, reinterpret_cast<sqlite3_syscall_ptr>(fails));
  EXPECT_THAT([&] { store.payload(JobId{1}); }, fails_with("disk I/O error"));
  files->xSetSystemCall(files, nullptr, nullptr);
  EXPECT_EQ(store.payload(JobId{1}).script, "true");
}

TEST(Damage, ALostHeaderCostsNothing) {
  const QueueLab lab;
  const auto job = lab.submit({"--hold"}, "exit 7");
  lab.gpuq({"drain", "2", "--reason=a noisy fan"});
  lab.gpuq({"daemon", "stop"});
  overwrite(lab.home() / "gpuq.db", 0, std::string(100, 'x'));
  EXPECT_THAT(lab.gpuq({"jobs"}).err, HasSubstr("gpuq.db is damaged"));
  EXPECT_THAT(lab.json({"daemon", "status"}, "/problems/0"), HasSubstr("`gpuq daemon repair`"));
  EXPECT_THAT(lab.gpuq({"doctor"}).out, HasSubstr("Fix: Run `gpuq daemon repair`"));

  EXPECT_THAT(lab.gpuq({"daemon", "repair"}).out, HasSubstr("Nothing was lost."));
  EXPECT_TRUE(os::read_file(lab.home() / "damaged-1/gpuq.db").starts_with("xxx"));
  EXPECT_THAT(lab.gpuq({"gpus"}).out, HasSubstr("a noisy fan"));
  lab.gpuq({"release", job});
  EXPECT_EQ(lab.wait(job), 7);
  EXPECT_THAT(lab.gpuq({"daemon", "repair"}).out, HasSubstr("is sound"));
}

TEST(Damage, AJobThatMayHaveBegunBeforeAPowerCutDoesNotRunAgain) {
  const QueueLab lab;
  const auto job = lab.start({}, "echo once >>ran");
  lab.gpuq({"daemon", "stop"});
  const auto supervisor = lab.supervisor(job);
  lab.let_go(job);
  ASSERT_TRUE(eventually([&] { return !os::is_alive(supervisor); }));
  std::filesystem::remove_all(lab.home() / "attempts");
  {
    Store store(lab.home() / "gpuq.db");
    auto record = store.find(JobId{1}).value();
    record.boot_id = "an earlier one";
    store.update(record);
    store.commit();
  }
  overwrite(lab.home() / "gpuq.db", 0, std::string(100, 'x'));
  EXPECT_EQ(lab.gpuq({"daemon", "repair"}).status, 0);
  lab.wait(job);
  EXPECT_EQ(lab.state(job), "interrupted");
  EXPECT_EQ(lab.read("ran"), "once\n");
}

TEST(Damage, AFolderFromABackupWhichHasNoSocketsCanBeRepaired) {
  const QueueLab lab;
  const auto job = lab.start({});
  lab.gpuq({"daemon", "stop"});
  const auto supervisor = lab.supervisor(job);
  lab.let_go(job);
  ASSERT_TRUE(eventually([&] { return !os::is_alive(supervisor); }));
  ASSERT_EQ(lab.shell(R"(rm "$GPUQ_HOME"/gpuq.db "$GPUQ_HOME"/attempts/*/control)").status, 0);
  EXPECT_THAT(lab.gpuq({"daemon", "repair"}).out, HasSubstr("Jobs with no record left: 1\n"));
  EXPECT_EQ(lab.submit({}, "true"), "2");
}

TEST(Damage, OneThatAListingMeetsCanBeRepairedAtOnce) {
  const QueueLab lab;
  lab.wait(lab.submit({}, ": long ago"));
  lab.gpuq({"daemon", "stop"});
  misspell(lab.home() / "gpuq.db", "long ago");
  ASSERT_EQ(lab.gpuq({"daemon", "start"}).status, 0);
  const auto run = lab.shell("gpuq jobs; gpuq daemon repair");
  EXPECT_THAT(run.err, HasSubstr("fails its checksum"));
  EXPECT_THAT(run.out, HasSubstr("Jobs with no record left: 1\n"));
  EXPECT_EQ(run.status, 0) << run.err;
}

TEST(Damage, ALostLogRunsNoJobTwiceAndGivesNoCardAway) {
  const QueueLab lab;
  lab.gpuq({"drain"});
  const auto ran = lab.submit({}, "echo once >>ran");
  lab.gpuq({"daemon", "stop"});
  lab.gpuq({"resume"});
  lab.wait(ran);
  lab.wait(lab.submit({}, "true"));
  // Or a repair would learn of these two from their folders.
  ASSERT_TRUE(eventually([&] { return std::filesystem::is_empty(lab.home() / "attempts"); }));
  const auto runs = lab.start({"-g4"}, "", "exit 5");
  kill_now(lab.daemon());
  std::filesystem::remove(lab.home() / "gpuq.db-wal");
  EXPECT_THAT(lab.gpuq({"jobs"}).err, HasSubstr("it has lost the last"));

  const auto account = lab.gpuq({"daemon", "repair"}).out;
  EXPECT_THAT(account, HasSubstr("Jobs with no record left: 2\nJobs held: 1\n"));
  EXPECT_THAT(account, HasSubstr("The latest changes are lost"));
  lab.gpuq({"resume"});
  const auto next = lab.submit({"-g1"}, "true");
  EXPECT_EQ(next, "4");
  EXPECT_EQ(lab.field(next, "reason/blockers"), "[3]");
  lab.let_go(runs);
  EXPECT_EQ(lab.wait(runs), 5);
  EXPECT_EQ(lab.wait(next), 0);
  EXPECT_EQ(lab.read("ran"), "once\n");
}

}  // namespace
}  // namespace gpuq::test
