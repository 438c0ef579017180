// Starting, stopping and talking to the daemon.

#include "backend/protocol.h"
#include "os/socket.h"
#include "support/expect.h"
#include "support/queue_lab.h"

namespace gpuq::test {
namespace {

std::string say_to_daemon(const QueueLab& lab, std::string_view line) {
  const auto connection = os::connect_to(lab.home() / "socket");
  os::send_some(connection, line);
  return os::read_all(connection.get());
}

TEST(Daemon, ManyFirstCommandsStartOne) {
  const QueueLab lab;
  EXPECT_EQ(lab.gpuq({"daemon", "status"}).status, 1);
  EXPECT_EQ(lab.json({"daemon", "status"}, "/pid"), "null");
  const auto starts = lab.shell("for n in {1..8}; do gpuq daemon start & done | sort -u");
  EXPECT_EQ(starts.out + starts.err, fmt::format("The daemon is running, as pid {}.\n", lab.daemon().pid));
  EXPECT_THAT(lab.gpuq({"daemon", "run"}).err, HasSubstr("already running"));
}

TEST(Daemon, StoppingLeavesJobsRunningAndWaitersWaiting) {
  const QueueLab lab;
  const auto job = lab.start({}, "", "exit 5");
  const auto daemon = lab.daemon();
  const auto open_sockets = fmt::format("find /proc/{}/fd -lname 'socket:*' | wc -l", daemon.pid);
  const auto before = lab.shell(open_sockets).out;
  lab.shell("(gpuq wait 1 2>waiter; echo $? >status) &");
  // Stopping may catch the waiter between two calls, and then it starts another daemon.
  ASSERT_TRUE(eventually([&] { return lab.shell(open_sockets).out != before; }));
  ASSERT_TRUE(eventually([&] {
    return lab.read("waiter").find("the daemon was stopped") != std::string::npos ||
           (lab.gpuq({"daemon", "stop"}), false);
  }));
  EXPECT_FALSE(os::is_alive(daemon));
  EXPECT_EQ(lab.gpuq({"daemon", "status"}).status, 1);

  EXPECT_EQ(lab.state(job), "running");
  lab.let_go(job);
  EXPECT_TRUE(eventually([&] { return lab.read("status") == "5\n"; }));
}

TEST(Daemon, WhenIdleItNeverWakes) {
  const QueueLab lab;
  lab.start({"-g4"});
  lab.submit({"-g1"}, "true");
  // With no deadline, poll's third argument is -1.
  const auto call = fmt::format("/proc/{}/syscall", lab.daemon().pid);
  if (lab.shell("cat " + call).status != 0) GTEST_SKIP() << "this needs root, to read " << call;
  EXPECT_TRUE(eventually([&] {
    const auto words = lab.shell("cut -d' ' -f4 " + call).out;
    return words.ends_with("ffffffff\n") || words == "0x0\n";  // Or, for ppoll, null.
  }));
}

TEST(Daemon, ItEndsWhenItsFolderIsDeleted) {
  const QueueLab lab;
  lab.gpuq({"daemon", "start"});
  const auto daemon = lab.daemon();
  lab.shell("rm -rf \"$GPUQ_HOME\"");
  EXPECT_TRUE(eventually([&] { return !os::is_alive(daemon); }));
}

TEST(Daemon, AStrayFileInItsFolderDoesNotStopIt) {
  const QueueLab lab;
  lab.shell(R"(mkdir -p "$GPUQ_HOME/attempts" && touch "$GPUQ_HOME/attempts/.nfs0001")");
  EXPECT_EQ(lab.wait(lab.submit({}, "true")), 0);
}

TEST(Daemon, ItGoesOnStartingJobsAfterItsBinaryIsDeleted) {
  const QueueLab lab;
  ASSERT_EQ(lab.shell("cp \"$(command -v gpuq)\" old && ./old daemon start && rm old").status, 0);
  EXPECT_EQ(lab.wait(lab.submit({}, "exit 4")), 4);
}

TEST(Daemon, ByDefaultItsFilesArePrivateAndPerHost) {
  if (std::filesystem::exists("/var/lib/gpuq/shared"))
    GTEST_SKIP() << "without GPUQ_HOME, the commands would go to this machine's shared queue";
  QueueLab lab;
  lab.environment.erase("GPUQ_HOME");
  lab.environment["HOME"] = lab.folder / std::string(200, 'x');  // Past what a socket's address holds.
  const Path state = lab.json({"daemon", "status"}, "/state_folder");
  EXPECT_EQ(state, lab.environment["HOME"] + "/.local/state/gpuq/" + os::host_name() + ".simulated");
  EXPECT_EQ(lab.wait(lab.submit({}, "true")), 0);
  lab.gpuq({"daemon", "stop"});
  EXPECT_EQ(std::filesystem::status(state).permissions(), std::filesystem::perms::owner_all);
}

TEST(Daemon, ABadSettingIsNamedAndDisturbsNoJob) {
  const QueueLab lab;
  lab.configure("\nscrach = ['/tmp']");
  const auto named =
      AllOf(HasSubstr("gpuq.toml:2"), HasSubstr("scrach"), HasSubstr("Did you mean 'scratch'"));
  EXPECT_THAT(lab.gpuq({"submit", "true"}).err, named);
  lab.configure("");
  const auto first = lab.start({"-g4"});
  const auto second = lab.submit({"-g1"}, "true");

  lab.configure("\nscrach = ['/tmp']");
  const auto noticed = lab.gpuq({"submit", "true"});
  EXPECT_EQ(noticed.status, 0);
  EXPECT_THAT(noticed.err, named);
  EXPECT_THAT(lab.gpuq({"daemon", "status"}).out, named);
  lab.let_go(first);
  EXPECT_EQ(lab.wait(second), 0);
}

TEST(Daemon, ItSaysWhenItsMachineIsNotTheCallers) {
  QueueLab lab;
  lab.gpuq({"daemon", "start"});
  EXPECT_THAT(lab.shell("GPUQ_MACHINE=dmeo gpuq jobs").err, HasSubstr("dmeo, which does not exist"));
  lab.folder.write("other.toml", "");
  EXPECT_THAT(lab.shell("GPUQ_MACHINE=other.toml gpuq submit true").err,
              HasSubstr("this queue's daemon manages demo"));
  EXPECT_THAT(lab.shell("GPUQ_MACHINE= gpuq submit true").err, HasSubstr("simulated (demo)"));
  EXPECT_THAT(lab.shell("GPUQ_BACKEND=pbs gpuq jobs").err, HasSubstr("GPUQ_BACKEND"));
}

TEST(Daemon, ARepeatedSubmissionMakesOneJob) {
  const QueueLab lab;
  lab.gpuq({"daemon", "start"});
  const auto call = protocol::encode_call({protocol::Submit{"one request", {.hold = true}}});
  const auto first = say_to_daemon(lab, call);
  kill_now(lab.daemon());
  lab.gpuq({"daemon", "start"});
  for (const auto& reply : {first, say_to_daemon(lab, call)}) {
    EXPECT_EQ(std::get<Receipt>(protocol::decode_reply(reply)).id, JobId{1});
  }
  EXPECT_EQ(lab.json({"daemon", "status"}, "/waiting_jobs"), "1");
}

TEST(Daemon, BadCallsAreRefusedAndAStalledCallerHoldsUpNobody) {
  const QueueLab lab;
  lab.gpuq({"daemon", "start"});
  const auto daemon = lab.daemon();
  const auto stalled = os::connect_to(lab.home() / "socket");
  os::send_some(stalled, R"({"version")");

  EXPECT_THAT(say_to_daemon(lab, "hello\n"), HasSubstr("not JSON"));
  EXPECT_THAT(say_to_daemon(lab, "[]\n"), HasSubstr("refusal"));
  EXPECT_THAT(say_to_daemon(lab, std::string(200'000, '[') + '\n'), HasSubstr("nested"));
  EXPECT_THAT(say_to_daemon(lab, std::string(protocol::max_call_size + 1, ' ')), HasSubstr("limit of 40M"));
  EXPECT_THAT(say_to_daemon(lab, "{\"version\":99,\"kind\":\"list\"}\n"), HasSubstr("gpuq daemon stop"));
  EXPECT_THAT(say_to_daemon(lab, "{\"version\":1,\"kind\":\"inspect\"}\n"), HasSubstr("\"snapshot\""));
  EXPECT_THAT(say_to_daemon(lab, "{\"version\":99,\"kind\":\"status\"}\n"), HasSubstr("\"pid\""));
  EXPECT_EQ(lab.wait(lab.submit({}, "true")), 0);
  EXPECT_EQ(lab.daemon(), daemon);
}

// A user's systemd cannot be had in a test, so these stand-ins log their calls and run the unit's command.
void fake_systemd(QueueLab& lab) {
  lab.folder.write("bin/systemctl", R"(#!/bin/bash
    echo "systemctl $*" >>"$CALLS"
    [[ $2 == start ]] || exit 0
    eval "setsid $(sed -n 's/^ExecStart=//p' "$HOME/.config/systemd/user/$3") &"
  )");
  lab.folder.write("bin/loginctl", "#!/bin/sh\necho \"loginctl $*\" >>\"$CALLS\"\n");
  lab.environment["PATH"].insert(0, (lab.folder / "bin:").native());
  lab.environment["CALLS"] = lab.folder / "calls";
}

TEST(Daemon, EnablingHandsItToSystemdWithoutDisturbingJobs) {
  QueueLab lab;
  fake_systemd(lab);
  const auto job = lab.start({});
  const auto by_hand = lab.daemon();
  const auto enabled = lab.gpuq({"daemon", "enable"});
  ASSERT_EQ(enabled.status, 0) << enabled.err;
  EXPECT_NE(lab.daemon(), by_hand);
  EXPECT_EQ(lab.state(job), "running");
  EXPECT_THAT(lab.read("calls"), AllOf(HasSubstr("--user enable gpuq-"), HasSubstr("enable-linger")));
  EXPECT_THAT(lab.shell("cat ~/.config/systemd/user/*").out,
              AllOf(HasSubstr("\nKillMode=process\n"), HasSubstr("\nDelegate=yes\n"),
                    HasSubstr(" daemon release\n"), HasSubstr("GPUQ_MACHINE=demo")));

  lab.shell("gpuq daemon stop; rm calls; gpuq jobs");
  EXPECT_THAT(lab.read("calls"), HasSubstr("--user start gpuq-"));
  lab.gpuq({"daemon", "disable"});
  EXPECT_EQ(lab.json({"daemon", "status"}, "/enabled"), "false");
}

TEST(Daemon, EnablingSaysWhatIsMissing) {
  QueueLab lab;
  fake_systemd(lab);
  lab.folder.write("bin/loginctl", "#!/bin/sh\necho Access denied >&2; exit 1\n");
  EXPECT_THAT(lab.gpuq({"daemon", "enable"}).err,
              AllOf(HasSubstr("end when you log out"), HasSubstr("Access denied")));
  lab.gpuq({"daemon", "disable"});

  lab.folder.write("bin/systemctl", "#!/bin/sh\necho Failed to connect to bus >&2; exit 1\n");
  const auto refused = lab.gpuq({"daemon", "enable"});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, AllOf(HasSubstr("Failed to connect"), HasSubstr("@reboot")));
  EXPECT_EQ(lab.json({"daemon", "status"}, "/enabled"), "false");
}

}  // namespace
}  // namespace gpuq::test
