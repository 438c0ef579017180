#include "doctor/cards.h"
#include "doctor/disks.h"
#include "doctor/logout.h"
#include "machine/look.h"
#include "support/expect.h"
#include "support/files.h"

namespace gpuq::test {
namespace {

using doctor::Verdict;

TEST(Doctor, AMissingDriverIsAProblemOnlyWhereThereIsACard) {
  const Snapshot bare{
      .machine = {.driver_problem = "NVIDIA's driver is not installed (no file); install it"}};
  EXPECT_EQ(doctor::check_cards(bare, false).at(0).verdict, Verdict::Advice);
  const auto check = doctor::check_cards(bare, true).at(0);
  EXPECT_EQ(check.verdict, Verdict::Problem);
  EXPECT_EQ(check.fix, "Install it.");
}

TEST(Doctor, AdvisesOneCardToARunWhereThereIsNoP2p) {
  auto snapshot = look_at_machine("demo");
  EXPECT_THAT(doctor::check_cards(snapshot, false).back().text, HasSubstr("within {0-1}, {2-3}"));
  for (auto& links : snapshot.machine.links) {
    for (auto& link : links) link.p2p = false;
  }
  EXPECT_THAT(doctor::check_cards(snapshot, false).back().fix, HasSubstr("Give each run one card"));
}

TEST(Doctor, JudgesLogoutAsLogindDoes) {
  const std::string session = "0::/user.slice/user-1000.slice/session-4.scope\n";
  const std::string manager = "0::/user.slice/user-1000.slice/user@1000.service/app.slice/gpuq.service\n";
  struct Case {
    doctor::Login login;
    Verdict verdict;
    std::string fix;
  };
  const std::vector<Case> cases{
      {{"ada", session, "KillUserProcesses=no\n"}, Verdict::Fine, ""},
      {{"ada", session, "KillUserProcesses=yes\n"}, Verdict::Problem, "gpuq daemon enable"},
      {{"ada", session, "KillUserProcesses=yes\nLinger=yes\n"}, Verdict::Problem, "gpuq daemon enable"},
      {{"root", session, "KillUserProcesses=yes\n"}, Verdict::Fine, ""},
      {{"ada", session, "KillExcludeUsers=bo ada\nKillUserProcesses=yes\n"}, Verdict::Fine, ""},
      {{"ada", session, "KillOnlyUsers=ada\nKillUserProcesses=no\n"}, Verdict::Problem, "gpuq daemon enable"},
      {{"ada", session, "KillOnlyUsers=adam\nKillUserProcesses=yes\n"}, Verdict::Fine, ""},
      {{"ada", session, std::nullopt}, Verdict::Advice, "gpuq daemon enable"},
      {{"ada", manager, "KillUserProcesses=no\nLinger=no\n"}, Verdict::Problem, "enable-linger ada"},
      {{"ada", manager, "KillUserProcesses=yes\nLinger=yes\n"}, Verdict::Fine, ""},
      {{"ada", "0::/system.slice/cron.service\n", "KillUserProcesses=yes\n"}, Verdict::Fine, ""},
      // The next command would start the daemon through its unit, unless one runs in the session already.
      {{"ada", session, "KillUserProcesses=yes\nLinger=yes\n", true, false}, Verdict::Fine, ""},
      {{"ada", session, "KillUserProcesses=yes\nLinger=yes\n", true, true}, Verdict::Problem, "enable"},
  };
  for (const auto& [login, verdict, fix] : cases) {
    const auto check = doctor::check_login(login).at(0);
    EXPECT_EQ(check.verdict, verdict) << login.cgroups << login.logind.value_or("");
    EXPECT_THAT(check.fix, HasSubstr(fix));
  }
}

TEST(Doctor, JudgesTheStateDisk) {
  using doctor::Medium;
  const std::vector<std::tuple<doctor::Disk, Verdict, std::string>> cases{
      {{"/s", Medium::Local, 9 * gibibyte}, Verdict::Fine, "free"},
      {{"/s", Medium::Local, 500 * mebibyte}, Verdict::Advice, "left"},
      {{"/s", Medium::Local, mebibyte}, Verdict::Problem, "left"},
      {{"/s", Medium::Local, 9 * gibibyte, false}, Verdict::Problem, "no inodes"},
      {{"/s", Medium::Local, 9 * gibibyte, true, false}, Verdict::Problem, "cannot write"},
      {{"/s", Medium::Network, 9 * gibibyte}, Verdict::Advice, "network"},
      {{"/s", Medium::Memory, 9 * gibibyte}, Verdict::Problem, "reboot"},
  };
  for (const auto& [disk, verdict, text] : cases) {
    const auto check = doctor::check_state_disk(disk);
    EXPECT_EQ(check.verdict, verdict) << text;
    EXPECT_THAT(check.text, HasSubstr(text));
    EXPECT_EQ(check.fix.empty(), verdict == Verdict::Fine);
  }
}

TEST(Doctor, LooksAtTheDiskThatAFolderWouldBeOn) {
  const TempFolder folder;
  EXPECT_TRUE(doctor::look_at_disk(folder / "not/yet").writable);
  EXPECT_FALSE(doctor::look_at_disk(folder.write("file", "") / "below").writable);
  EXPECT_EQ(doctor::look_at_disk("/dev/shm/not-yet").medium, doctor::Medium::Memory);
}

}  // namespace
}  // namespace gpuq::test
