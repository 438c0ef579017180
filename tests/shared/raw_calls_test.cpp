// Calls that no gpuq command would make.

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <functional>

#include "backend/protocol.h"
#include "os/account.h"
#include "os/socket.h"
#include "os/spawn.h"
#include "shared/in_shared_lab.h"

namespace gpuq::test {
namespace {

class RawCalls : public InSharedLab {
 protected:
  protocol::Reply call_as(const LabUser& user, const protocol::Call& call) const {
    auto reply = os::make_pipe();
    const pid_t child = fork();
    if (child == 0) {
      const os::ActingAs caller(os::Account{user.uid, user.gid});
      os::give_up_root();
      const auto daemon = os::connect_to(lab->home() / "socket");
      os::send_some(daemon, protocol::encode_call(call));
      os::write_all(reply.write.get(), os::read_all(daemon.get()));
      _exit(0);
    }
    reply.write.close();
    const auto line = os::read_all(reply.read.get());
    os::wait_for(child);
    return protocol::decode_reply(line);
  }

  static Submission plain_job(const LabUser& user) {
    return {.spec = {.name = "raw", .folder = user.folder, .output = {"out"}},
            .payload = {.arguments = {"/bin/bash", "-c", "ulimit -He"}}};
  }
};

TEST_F(RawCalls, RequestIdsAreEachUsersOwnAndClaimedLimitsCountForNothing) {
  const auto submit_as = [&](const LabUser& user) {
    auto job = plain_job(user);
    job.payload.hard_limits = {{"nice", 37}};
    return fmt::to_string(format_as(std::get<Receipt>(call_as(user, {protocol::Submit{"same", job}})).id));
  };
  EXPECT_EQ(submit_as(lab->ann), "1");
  EXPECT_EQ(submit_as(lab->bob), "2");
  EXPECT_EQ(submit_as(lab->ann), "1");
  ASSERT_EQ(lab->bob.wait("2"), 0);
  EXPECT_EQ(lab->bob.read("out"), lab->bob.shell("ulimit -He").out);
}

TEST_F(RawCalls, WhatWouldHarmOthersIsRefused) {
  using Fault = std::pair<const char*, std::function<void(Submission&)>>;
  const std::vector<Fault> faults{
      {"bad pattern", [](auto& job) { job.spec.own_folder = "/{nonsense}"; }},
      {"named after itself", [](auto& job) { job.spec.own_folder = "{folder}{folder}"; }},
      {"too wide", [](auto& job) { job.spec.output.pattern = "{id:2000000000}"; }},
      {"bad pattern", [](auto& job) { job.payload.closing_report.passages = {{"{", {"failed"}}}; }},
      {"grace",
       [](auto& job) { job.payload.stop_signals["cancelled"] = {{SIGWINCH, std::chrono::days(9)}}; }},
      {"GPUs", [](auto& job) { job.spec.request.gpus = -1; }},
      {"memory", [](auto& job) { job.spec.request.memory = -gibibyte; }},
      {"time limit", [](auto& job) { job.spec.time_limit = Seconds::max(); }},
      {"time to begin", [](auto& job) { job.spec.not_before = Time::max(); }},
      {"no condition", [](auto& job) { job.spec.dependencies.emplace_back(); }},
      {"must not be a file", [](auto& job) { job.spec.tether = job.spec.folder + "/socket"; }},
      {"nothing to run", [](auto& job) { job.payload.arguments.clear(); }},
  };
  for (const auto& [cause, spoil] : faults) {
    auto job = plain_job(lab->ann);
    spoil(job);
    const auto reply = call_as(lab->ann, {protocol::Submit{"spoilt", job}});
    ASSERT_TRUE(std::holds_alternative<protocol::Refusal>(reply)) << cause;
    EXPECT_THAT(std::get<protocol::Refusal>(reply).message, HasSubstr(cause));
  }
  EXPECT_EQ(lab->bob.wait(lab->bob.submit({}, "true")), 0);
}

TEST_F(RawCalls, NamingAMachineDoesNotRevealWhetherAFileExists) {
  const auto hers = lab->ann.folder / "secret";
  const auto refusal = [&] {
    return std::get<protocol::Refusal>(call_as(lab->bob, {protocol::Status{}, hers.native()})).message;
  };
  const auto while_absent = refusal();
  os::write_file(hers, "");
  EXPECT_EQ(refusal(), while_absent);
  EXPECT_THAT(while_absent, HasSubstr("the shared queue manages demo"));
}

TEST_F(RawCalls, OneUsersWaitsUseUpOnlyThatUsersShare) {
  lab->bob.submit({"--hold"}, "true");
  const auto wait_as = [&](const LabUser& user) {
    const os::ActingAs caller(os::Account{user.uid, user.gid});
    auto connection = os::connect_to(lab->home() / "socket");
    os::send_some(connection, protocol::encode_call({protocol::Wait{JobId{1}}}));
    return connection;
  };
  std::vector<os::Fd> anns(200);
  for (auto& connection : anns) connection = wait_as(lab->ann);
  ASSERT_THAT(os::read_all(anns.back().get()), HasSubstr("for one user"));
  const auto bobs = wait_as(lab->bob);
  EXPECT_EQ(lab->bob.field("1", "state"), "held");
  lab->bob.gpuq({"cancel", "1"});
  EXPECT_THAT(os::read_all(bobs.get()), HasSubstr("cancelled"));
}

TEST_F(RawCalls, AnotherUsersHistoryIsNotRecalled) {
  const auto job = lab->ann.start({}, "echo -n $GPUQ_JOB_TOKEN >token");
  const auto history_for = [&](const LabUser& user) {
    return std::get<protocol::StoredHistory>(
               call_as(user, {protocol::Recall{JobId{1}, lab->ann.read("token")}}))
        .text;
  };
  ASSERT_TRUE(eventually([&] { return !history_for(lab->ann).empty(); }));
  EXPECT_EQ(history_for(lab->bob), "");

  // The daemon does not follow a link there for its owner either.
  lab->ann.gpuq({"cancel", "--wait", job});
  lab->ann.shell("cd $GPUQ_HOME/users/$UID/histories; ln -sf $GPUQ_HOME/daemon.log 1-$(cat ~/token)");
  EXPECT_EQ(history_for(lab->ann), "");
}

}  // namespace
}  // namespace gpuq::test
