#include <sys/resource.h>

#include <csignal>

#include "backend/protocol.h"
#include "os/socket.h"
#include "support/expect.h"
#include "support/queue_lab.h"

namespace gpuq::test {
namespace {

TEST(FailedCommit, ARetryOfASavedSubmissionIsNotRefusedWithTheRest) {
  const QueueLab lab;
  lab.gpuq({"daemon", "start"});
  const auto submit = [](const os::Fd& connection, const std::string& request) {
    os::send_some(connection, protocol::encode_call({protocol::Submit{request, {.hold = true}}}));
  };
  const auto reply_on = [](const os::Fd& connection) { return os::read_all(connection.get()); };
  const auto first = os::connect_to(lab.home() / "socket");
  const auto again = os::connect_to(lab.home() / "socket");
  const auto other = os::connect_to(lab.home() / "socket");
  submit(first, "saved");
  ASSERT_THAT(reply_on(first), HasSubstr("receipt"));
  ASSERT_EQ(lab.state("1"), "held");

  // Stopped, it finds both calls in one turn.
  const auto daemon = lab.daemon();
  rlimit roomy{};
  ASSERT_EQ(prlimit(daemon.pid, RLIMIT_FSIZE, nullptr, &roomy), 0);
  const rlimit full{1, roomy.rlim_max};
  ASSERT_EQ(prlimit(daemon.pid, RLIMIT_FSIZE, &full, nullptr), 0);
  os::send_signal(daemon, SIGSTOP);
  submit(again, "saved");
  submit(other, "new");
  os::send_signal(daemon, SIGCONT);
  EXPECT_THAT(reply_on(other), HasSubstr("nothing was changed"));
  EXPECT_THAT(reply_on(again), HasSubstr("receipt"));
  ASSERT_EQ(prlimit(daemon.pid, RLIMIT_FSIZE, &roomy, nullptr), 0);
}

}  // namespace
}  // namespace gpuq::test
