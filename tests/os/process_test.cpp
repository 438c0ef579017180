#include "os/process.h"

#include <unistd.h>

#include <csignal>

#include "os/spawn.h"
#include "support/expect.h"
#include "support/files.h"

namespace gpuq::test {
namespace {

TEST(Process, ASignalReachesOnlyTheProcessThatWasMeant) {
  const auto child = os::find_process(os::spawn({"sleep", {"sleep", "600"}})).value().id;
  os::send_signal({child.pid, child.start_time + 1}, SIGKILL);
  os::send_signal(child, SIGTERM);
  EXPECT_EQ(os::wait_for(child.pid), 128 + SIGTERM);
}

TEST(Process, OneThatOnlyAwaitsItsParentCountsAsGone) {
  const pid_t child = os::spawn({"true", {"true"}});
  EXPECT_TRUE(eventually([&] { return !os::find_process(child); }));
  EXPECT_EQ(os::wait_for(child), 0);
}

TEST(Process, ItsNameCannotConfuseTheReader) {
  const TempFolder folder;
  const auto child =
      os::find_process(os::spawn({folder.write("a) Z 1 (", "#!/bin/sh\nkill -STOP $$\n"), {"odd"}}));
  ASSERT_TRUE(child);
  EXPECT_EQ(child->parent, getpid());
  EXPECT_EQ(child->session, child->id.pid);
  os::send_signal(child->id, SIGKILL);
  os::wait_for(child->id.pid);
}

TEST(Spawn, AChildGetsTheListedDescriptorsEvenWhenTheyTradePlaces) {
  const auto first = os::memory_file("first ");
  const auto second = os::memory_file("second");
  auto out = os::make_pipe();
  const pid_t child =
      os::spawn({"bash",
                 {"bash", "-c", fmt::format("cat <&{}; cat <&{}", first.get(), second.get())},
                 {{1, out.write.get()}, {first.get(), second.get()}, {second.get(), first.get()}}});
  out.write.close();
  EXPECT_EQ(os::read_all(out.read.get()), "secondfirst ");
  EXPECT_EQ(os::wait_for(child), 0);
}

}  // namespace
}  // namespace gpuq::test
