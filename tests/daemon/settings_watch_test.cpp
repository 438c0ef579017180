#include "daemon/settings_watch.h"

#include <sys/inotify.h>
#include <unistd.h>

#include <future>

#include "os/fd.h"
#include "support/expect.h"
#include "support/files.h"

namespace gpuq::test {
namespace {

struct SavedSettings : testing::Test {
  SavedSettings() {
    save("user_limits.gpus = 1");
    watch.refresh();
  }

  void save(std::string_view text) const { folder.write("gpuq.toml", text); }

  TempFolder folder;
  Instance instance{.settings_file = folder / "gpuq.toml", .state = folder.path()};
  Settings settings;
  daemon::SettingsWatch watch{instance, settings};
};

TEST_F(SavedSettings, AreNotLostWhileAnEditorHasEmptiedTheFile) {
  save("");
  const os::Fd reads(inotify_init1(IN_CLOEXEC));
  ASSERT_GE(inotify_add_watch(reads.get(), instance.settings_file.c_str(), IN_CLOSE_NOWRITE), 0);
  auto turn = std::async(std::launch::async, [&] { watch.refresh(); });
  inotify_event found_empty{};
  ASSERT_GT(read(reads.get(), &found_empty, sizeof found_empty), 0);
  save("user_limits.gpus = 2");
  turn.get();
  EXPECT_EQ(settings.user_limits.gpus, 2);
}

TEST_F(SavedSettings, GoBackToTheDefaultsIfTheFileStaysAway) {
  EXPECT_EQ(settings.user_limits.gpus, 1);
  remove(instance.settings_file);
  watch.refresh();
  EXPECT_EQ(settings.user_limits.gpus, std::nullopt);
}

}  // namespace
}  // namespace gpuq::test
