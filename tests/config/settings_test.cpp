#include "config/settings.h"

#include "os/environment.h"
#include "support/expect.h"
#include "support/files.h"

namespace gpuq::test {
namespace {

using namespace std::chrono_literals;

Settings settings_from(std::string_view text) {
  const TempFolder folder;
  return read_settings(folder.write("gpuq.toml", text));
}

TEST(Settings, NoFileMeansTheDefaults) {
  const auto settings = read_settings("/no/such/gpuq.toml");
  EXPECT_TRUE(settings.bind);
  EXPECT_EQ(settings.links_wait, 6h);
  EXPECT_EQ(settings.scratch_keep, 14 * 24h);
  EXPECT_THAT(settings.scratch, IsEmpty());
}

TEST(Settings, TheManualsExampleIsReadAndHasEveryKey) {
  const auto page = os::read_file(source_path("docs/configuration.md"));
  const auto start = page.find("```toml\n") + 8;
  const auto settings = settings_from(page.substr(start, page.find("```", start) - start));
  EXPECT_FALSE(settings.bind);
  EXPECT_THAT(settings.mail_command, ElementsAre("msmtp", "--account=lab"));
  EXPECT_THAT(settings.notify_command, ElementsAre("notify-send"));
  EXPECT_EQ(settings.sample_interval, 30s);
  EXPECT_EQ(settings.history_keep, 90 * 24h);
  EXPECT_EQ(settings.idle.below, 10);
  EXPECT_EQ(settings.idle.warn_after, 30min);
  EXPECT_EQ(settings.idle.cancel_after, 4h);
  ASSERT_EQ(settings.queues.size(), 2);
  EXPECT_EQ(settings.queues[0].gpus, std::vector({0, 1}));
  EXPECT_TRUE(settings.queues[1].is_default);
  EXPECT_EQ(settings.kill_wait, 2min);
  EXPECT_EQ(settings.links_wait, 30min);
  EXPECT_EQ(settings.scratch_keep, 30 * 24h);
  EXPECT_EQ(settings.lease_folder, "/var/tmp/gpuq-leases");
  EXPECT_THAT(settings.scratch, ElementsAre("/scratch/fast", os::variable("HOME").value_or("") + "/scratch"));
}

TEST(Settings, AFileFromAWordProcessorReadsTheSame) {
  const auto settings = settings_from("\xEF\xBB\xBFScratch = [“/a/”, “/b”]\r\n\r\nLinks-Wait = “5m”\r\n");
  EXPECT_THAT(settings.scratch, ElementsAre("/a", "/b"));
  EXPECT_EQ(settings.links_wait, 5min);
}

TEST(Settings, AMistakeIsNamedWithItsLine) {
  EXPECT_THAT([] { settings_from("\nscratch = ['tmp']"); }, fails_with("gpuq.toml:2", "must start with /"));
  EXPECT_THAT([] { settings_from("scratch = ['/a', '/a/']"); }, fails_with("/a is listed twice"));
  EXPECT_THAT([] { settings_from("kill_wait = 30"); }, fails_with("gpuq.toml:1", "kill_wait"));
  EXPECT_THAT([] { settings_from("[partitions.a]\ngpus = 2"); }, fails_with("gpuq.toml:2", "max_gpus"));
  EXPECT_THAT([] { settings_from("partitions = {a.default = true, b.default = true}"); },
              fails_with("only one"));
  EXPECT_THAT([] { settings_from("bind = 3"); }, fails_with("bind", "true or false"));
}

}  // namespace
}  // namespace gpuq::test
