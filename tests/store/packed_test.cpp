#include "job/packed.h"

#include "support/expect.h"

namespace gpuq::test {
namespace {

JobSpec awkward_spec() {
  return {.name = std::string("caf\xe9\0!", 6),
          .errors = OutputFile{},
          .request = {.gpus = 2, .links = Links::P2p, .cpus = 0, .cards = std::vector<int>{}},
          .time_limit = Seconds(7200),
          .input = "",
          .not_before = Time(Milliseconds(-1)),
          .dependencies = {{}, {{.job = {JobId{7}, Indices::of({0})}}, {.kind = Condition::Kind::Started}}},
          .nice = -5,
          .labels = {{"", ""}, {"account", std::string(300, 'a')}}};
}

TEST(Packed, EmptyAndAbsentStayApart) {
  const JobRecord job{.spec = awkward_spec(), .notices = {"", "x"}, .summary = JobSummary{.ns_per_day = 0.1}};
  const auto again = unpacked<JobRecord>(pack(job));
  EXPECT_EQ(again.spec, job.spec);
  EXPECT_EQ(again.notices, job.notices);
  EXPECT_EQ(again.summary.value().ns_per_day, 0.1);
  EXPECT_EQ(unpacked<JobRecord>(pack(JobRecord{})).spec, JobSpec{});
}

TEST(Packed, ZeroIsLeftOutOnlyWhereItIsTheDefault) {
  EXPECT_LT(pack(JobRecord{}).size(), pack(JobRecord{.cancel_requested = true}).size());
  JobRecord job{.outcome = Outcome{.state = JobState::Waiting}};
  job.spec.cluster.nodes = 0;
  const auto again = unpacked<JobRecord>(pack(job));
  EXPECT_EQ(again.spec.cluster.nodes, 0);
  EXPECT_EQ(again.outcome.value().state, JobState::Waiting);
}

TEST(Packed, WhatLaterCodeCouldNotWorkWithIsDamage) {
  const auto unpacking = [](const JobRecord& job) { return [job] { unpacked<JobRecord>(pack(job)); }; };
  EXPECT_THAT(unpacking({.state = static_cast<JobState>(99)}), fails_with("has no name"));
  EXPECT_THAT(unpacking({.array = ArrayPart{}}), fails_with("cannot be empty"));
  EXPECT_THAT(unpacking({.array = ArrayPart{.tasks = {{{1, 9, 0}}}}}), fails_with("must rise"));
  EXPECT_THAT([] { unpacked<Indices>(pack(Indices{{{9, 1, 1}}})); }, fails_with("must rise"));
}

TEST(Packed, APayloadIsTheSumOfItsPieces) {
  const Payload payload{.script = "true",
                        .environment = {{"A", ""}},
                        .umask = 0,
                        .soft_limits = {{"stack", UINT64_MAX}},
                        .stop_signals = {{"timeout", {{12, Seconds(600)}}}, {"cancelled", {}}}};
  const auto [one, two, three] = pack_in_pieces(payload);
  EXPECT_EQ(unpacked<Payload>(one + two + three), payload);
  EXPECT_EQ(unpacked<Payload>(three + two + one), payload);
}

TEST(Packed, ARecordTakesAReasonAndPassesOverMembersThatItDoesNotKnow) {
  const auto foreign = pack_in_pieces({.script = "true"})[1];
  const auto job =
      unpacked<JobRecord>(pack(JobRecord{.user = "ana"}) + foreign + pack_wait_reason({.summary = "why"}));
  EXPECT_EQ(job.user, "ana");
  EXPECT_EQ(job.wait_reason.value().summary, "why");
}

// If this fails, the records in every existing store have become unreadable.
TEST(Packed, TheFirstFormatIsStillRead) {
  constexpr std::string_view hex =
      "808c2b920292b10c03616e61b095511090843380f08eeb9467f2dc3c1a92a5320890ec0d04f0801a04d28d77"
      "0a0a03716f730a036c6f77bab0540892ec0d04080408069abe5f0bd98465000000000000e03f";
  std::string bytes;
  for (std::size_t at = 0; at < hex.size(); at += 2)
    bytes += static_cast<char>(std::stoi(std::string(hex.substr(at, 2)), nullptr, 16));
  const auto job = unpacked<JobRecord>(bytes);
  EXPECT_EQ(job.id, JobId{137});
  EXPECT_EQ(job.user, "ana");
  EXPECT_EQ(job.state, JobState::Interrupted);
  EXPECT_EQ(job.submitted, Time(Seconds(1'772'323'200)));
  EXPECT_EQ(job.spec.request, (Request{.gpus = 2, .links = Links::Any}));
  EXPECT_THAT(job.spec.labels, ElementsAre(testing::Pair("qos", "low")));
  EXPECT_THAT(job.allocation.value().gpus, ElementsAre(2, 3));
  EXPECT_EQ(job.summary.value().ns_per_day, 0.5);
}

TEST(Packed, DamageIsAnErrorOrGoesUnseenButNeverCrashes) {
  const auto bytes = pack(JobRecord{.spec = awkward_spec()});
  int errors = 0;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    auto flipped = bytes;
    flipped[at] = static_cast<char>(flipped[at] ^ (1 << at % 8));
    for (const auto& damaged : {flipped, bytes.substr(0, at)}) {
      try {
        unpacked<JobRecord>(damaged);
      } catch (const Error&) {
        ++errors;
      }
    }
  }
  EXPECT_GT(errors, bytes.size() / 2);
}

}  // namespace
}  // namespace gpuq::test
