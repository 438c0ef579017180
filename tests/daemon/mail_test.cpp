#include "daemon/core_lab.h"

namespace gpuq::test {
namespace {

class Mail : public CoreLab {
 protected:
  Mail() {
    const auto post =
        lab.folder.write("post", "#!/bin/sh\ncd \"$1\"; { echo \"for $2\"; cat; } >$$; mv $$ $$.mail\n");
    lab.configure(fmt::format("mail_command = ['{}', '{}']", post.native(), lab.folder.path().native()));
  }

  void expect_subjects(const std::string& sorted) const {
    std::string seen;
    const auto have_come = [&] {
      return (seen = lab.shell("sed -n 's/^Subject: gpuq //p' *.mail | LC_ALL=C sort").out).size() >=
             sorted.size();
    };
    EXPECT_TRUE(eventually(have_come));
    EXPECT_EQ(seen, sorted);
  }
};

TEST_F(Mail, GoesOutForTheEventsThatWereAskedFor) {
  wait(submit("true", {.name = "quiet", .mail = {{.fail = true}}}));
  wait(submit("exit 3",
              {.name = "bad\nBcc: x@example.org", .mail = {{.address = "pi@example.org", .fail = true}}}));
  wait(submit("true", {.name = "all", .mail = {{.begin = true, .end = true, .requeue = true}}}));
  act(JobAction::RequeueHeld, "3");
  expect_subjects(
      "job 2 (bad\\x0aBcc: x@example.org) ended (failed)\n"
      "job 3 (all) ended (completed)\njob 3 (all) started\njob 3 (all) was requeued\n");
  EXPECT_THAT(lab.shell("grep -l 'Exit code: 3' *.mail | xargs cat").out,
              HasSubstr("for pi@example.org\nTo: pi@example.org\n"));
}

TEST_F(Mail, AnArrayCountsAsOneJob) {
  wait(submit_array("0-4", "exit $((GPUQ_ARRAY_TASK == 2))",
                    {.name = "a", .mail = {{.begin = true, .end = true}}}));
  expect_subjects("job 1 (a) ended, and 1 task did not complete\njob 1 (a) started\n");
}

TEST_F(Mail, AnAddressCannotBeAnOption) {
  EXPECT_THAT([&] { submit("true", {.mail = {{.address = "-X/tmp/log"}}}); },
              fails_with("not a mail address"));
}

TEST_F(Mail, ACommandThatDoesNotExistIsNamed) {
  lab.configure("mail_command = 'pigeon'");
  EXPECT_THAT(queue->submit(job("true", {.mail = MailWishes{}})).notices,
              ElementsAre(HasSubstr("no program 'pigeon'")));
}

TEST_F(Mail, WithNothingToSendItTheUserIsTold) {
  if (os::find_program("sendmail", lab.environment["PATH"] + ":/usr/sbin", "/"))
    GTEST_SKIP() << "this machine has sendmail";
  lab.configure("");
  EXPECT_THAT(queue->submit(job("true", {.mail = MailWishes{}})).notices,
              ElementsAre(HasSubstr("no mail will be sent")));
}

}  // namespace
}  // namespace gpuq::test
