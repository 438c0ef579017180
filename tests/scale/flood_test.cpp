// One user's excesses, against a daemon of the test's own.

#include <poll.h>

#include <algorithm>

#include "backend/protocol.h"
#include "os/socket.h"
#include "scale/long_queue.h"
#include "support/expect.h"
#include "support/fake_gpus.h"

namespace gpuq::test {
namespace {

class Flood : public LongQueue {
 protected:
  std::vector<os::Fd> open(int count, std::string_view saying = "") const {
    std::vector<os::Fd> connections(count);
    for (auto& connection : connections) {
      connection = os::connect_to(lab.home() / "socket");
      os::send_some(connection, saying);
    }
    return connections;
  }

  std::string reply_to(std::string_view line) const { return os::read_all(open(1, line)[0].get()); }

  static bool is_closed(const os::Fd& connection) {
    pollfd watched{connection.get(), 0, 0};
    return poll(&watched, 1, 0) == 1;
  }

  static bool comes_down_to(const std::vector<os::Fd>& connections, int most) {
    return eventually([&] { return std::ranges::count_if(connections, std::not_fn(is_closed)) <= most; });
  }

  static std::string last_words(const std::vector<os::Fd>& connections) {
    std::string words;
    for (const auto& connection : connections) {
      if (is_closed(connection)) words += os::read_all(connection.get());
    }
    return words;
  }

  void expect_service() const { EXPECT_EQ(lab.wait(lab.submit({}, "exit 3")), 3); }
};

TEST_F(Flood, IdleConnectionsAreLimitedAndMakeWayForWork) {
  const auto idle = open(400, R"({"version")");
  ASSERT_TRUE(comes_down_to(idle, 256));
  EXPECT_THAT(last_words(idle), HasSubstr("connections for one user"));
  expect_service();
}

TEST_F(Flood, WaitsLeaveRoomForOtherCommandsAndOneTooManyStillHearsOfItsJob) {
  const auto waits = open(400, protocol::encode_call({protocol::Wait{JobId{2 * half}}}));
  ASSERT_TRUE(comes_down_to(waits, 192));
  expect_service();
  lab.shell("(gpuq wait 2000; echo status $?) </dev/null >told 2>&1 &");
  ASSERT_TRUE(eventually([&] { return lab.read("told").find("trying again") != std::string::npos; }));
  lab.gpuq({"cancel", "2000"});
  EXPECT_TRUE(eventually([&] { return lab.read("told").ends_with("status 1\n"); }));
  EXPECT_THAT(lab.read("told"), HasSubstr("cancelled"));

  lab.gpuq({"cancel", std::to_string(2 * half)});
  EXPECT_TRUE(comes_down_to(waits, 0));
  EXPECT_THAT(last_words(waits),
              testing::AllOf(HasSubstr("commands that wait for jobs"), HasSubstr("cancelled")));
}

TEST_F(Flood, ListingsThatNobodyReadsAreLimitedAndMakeWay) {
  const auto unread = open(20, protocol::encode_call({protocol::List{{.finished_since = Time{}}}}));
  ASSERT_TRUE(comes_down_to(unread, 8));
  EXPECT_EQ(queue->jobs({}).size(), half);
  expect_service();
}

TEST_F(Flood, EndlessMessagesShareOneLimit) {
  const auto endless = open(3, std::string(20 * mebibyte, ' '));
  ASSERT_TRUE(comes_down_to(endless, 2));
  EXPECT_THAT(last_words(endless), HasSubstr("limit of 48M of messages"));
  expect_service();
}

TEST_F(Flood, WhatWouldCostMoreThanItsSizeIsRefused) {
  std::string many = "[";
  for (std::size_t count = 0; count < protocol::max_call_values; ++count) many += "0,";
  EXPECT_THAT(reply_to(many + "0]\n"), HasSubstr("limit of 250000 values"));

  for (const Indices& tasks :
       {Indices{{{1, 9, 0}}}, Indices{{{9, 1}}}, Indices{{{1, 5}, {5, 9}}}, Indices{{{0, INT32_MAX}}}})
    EXPECT_THAT(reply_to(protocol::encode_call({protocol::Wait{{JobId{1}, tasks}}})), HasSubstr("must rise"));
  EXPECT_THAT(reply_to(protocol::encode_call({protocol::Submit{"none", {.array = Indices{}}}})),
              HasSubstr("cannot be empty"));
  EXPECT_THAT(reply_to(protocol::encode_call({protocol::Submit{"long", {{.name = std::string(4097, 'x')}}}})),
              HasSubstr("at most 4096 bytes"));

  Submission bulky;
  bulky.payload.arguments.resize(protocol::max_call_values + 1);
  EXPECT_THAT(reply_to(protocol::encode_call({protocol::Submit{"bulky", bulky}})),
              HasSubstr("limit of 250000 values"));
  Submission unlinked;
  unlinked.spec.request.links = static_cast<Links>(3);
  EXPECT_THAT(reply_to(protocol::encode_call({protocol::Submit{"odd", unlinked}})), HasSubstr("has no name"));
  EXPECT_THAT(reply_to(protocol::encode_call({protocol::Submit{"more", {}}}) + '\n'),
              HasSubstr("not as long as it says"));

  // Each of these would pass by itself.
  const auto add_labels = [&](char letter) {
    Amendment amendment;
    for (int count = 1; count <= 150; ++count)
      amendment.labels[std::string(count, letter)] = std::string(4000, 'x');
    queue->amend(amendment, {JobId{2 * half}});
  };
  add_labels('a');
  EXPECT_THAT([&] { add_labels('b'); }, fails_with("limit of 1M"));
  expect_service();
}

TEST_F(Flood, ACallThatFailsIsRefusedAndPausesNothing) {
  lab.gpuq({"daemon", "stop"});
  Database(lab.home() / "gpuq.db").query("UPDATE jobs SET record = ? WHERE id = 7", Blob{"\xff"}).next();
  lab.gpuq({"daemon", "start"});
  EXPECT_THAT([&] { queue->act(JobAction::Cancel, {JobId{2 * half}, JobId{7}}); }, fails_with("is damaged"));
  EXPECT_EQ(lab.state(std::to_string(2 * half)), "held");
  expect_service();
  EXPECT_THAT(os::read_file(lab.home() / "daemon.log"), Not(HasSubstr("paused")));
}

TEST(SlowDriver, OnlyThoseWhoAskAboutTheCardsWaitForIt) {
  QueueLab lab;
  FakeGpus gpus(lab, 2);
  lab.gpuq({"daemon", "start"});
  const auto send = [&](const protocol::Call& call) {
    auto connection = os::connect_to(lab.home() / "socket");
    os::send_some(connection, protocol::encode_call(call));
    return connection;
  };
  gpus.hang();
  const auto inquirer = send({protocol::Inspect{}});
  os::read_all(send({protocol::Status{}}).get());
  pollfd reply{inquirer.get(), POLLIN, 0};
  EXPECT_EQ(poll(&reply, 1, 0), 0);
  EXPECT_THAT(os::read_all(inquirer.get()), HasSubstr("driver has not answered"));

  gpus.clear();
  gpus.lose(1);
  EXPECT_TRUE(eventually(
      [&] { return os::read_all(send({protocol::Inspect{}}).get()).find("is lost") != std::string::npos; }));
  gpus.add("crash");
  EXPECT_THAT(os::read_all(send({protocol::Inspect{}}).get()), HasSubstr("has ended"));
}

}  // namespace
}  // namespace gpuq::test
