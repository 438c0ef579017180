// Each folder of data/ is what some release stored and said: see `record`.

#include "backend/protocol.h"
#include "job/codec.h"
#include "job/history.h"
#include "os/json.h"
#include "stages/stage_book.h"
#include "support/expect.h"
#include "support/queue_lab.h"

namespace gpuq::test {
namespace {

Words releases_with(const Path& part) {
  Words names;
  for (const auto& folder : std::filesystem::directory_iterator(source_path("tests/formats/data"))) {
    if (exists(folder.path() / part)) names.push_back(folder.path().filename());
  }
  return names;
}

// Members may have been added since, but none may have gone or changed.
void expect_kept(const Json& then, const Json& now) {
  for (const auto& change : Json::diff(then, now)) {
    const Json::json_pointer place(change.at("path").get<std::string>());
    const bool is_new_member = change.at("op") == "add" && then.at(place.parent_pointer()).is_object();
    EXPECT_TRUE(is_new_member) << change << " in " << then;
  }
}

class Recorded : public testing::TestWithParam<std::string> {
 protected:
  static Path file(const Path& name) { return source_path("tests/formats/data") / GetParam() / name; }
};

class RecordedQueue : public Recorded {
 protected:
  RecordedQueue() {
    lab.configure("record_keep = 0\nhistory_keep = 0\n");
    std::filesystem::copy(file("state"), lab.home(), std::filesystem::copy_options::recursive);
  }

  std::string named(const std::string& name) const {
    for (const auto& job : Json::parse(lab.gpuq({"jobs", "--all", "--json"}).out)) {
      if (job.at("name") == name) return job.at("label");
    }
    fail("there is no job named {}", name);
  }

  QueueLab lab;
};

TEST_P(Recorded, CallsAreUnderstoodInFull) {
  const auto text = os::read_file(file("calls"));
  int count = 0;
  for (std::string_view rest = text; !rest.empty(); ++count) {
    const auto then = rest.substr(0, protocol::call_length(rest));
    rest.remove_prefix(then.size());
    const auto call = protocol::decode_call(then);
    const auto now = protocol::encode_call(call);
    auto head = os::decode(now.substr(0, now.find('\n')));
    auto old_head = os::decode(then.substr(0, then.find('\n')));
    if (const auto* submit = std::get_if<protocol::Submit>(&call.body)) {
      head["body"]["submission"] = submit->submission;
      EXPECT_GE(head.at("packed"), old_head.value("packed", 0)) << "a member was passed over";
    }
    for (const char* name : {"version", "packed"}) old_head.erase(name);
    expect_kept(old_head, head);
  }
  EXPECT_GT(count, 20);
}

TEST_P(Recorded, RepliesAreUnderstoodInFull) {
  const auto text = os::read_file(file("replies"));
  const auto lines = split(trim(text), '\n');
  ASSERT_GT(lines.size(), 20U);
  for (const auto line : lines) {
    auto then = os::decode(line);
    then.erase("version");
    expect_kept(then, os::decode(protocol::encode_reply(protocol::decode_reply(line))));
  }
}

TEST_P(Recorded, HistoriesAreUnderstoodInFull) {
  ASSERT_FALSE(std::filesystem::is_empty(file("state/histories")));
  for (const auto& history : std::filesystem::directory_iterator(file("state/histories"))) {
    const auto text = os::read_file(history);
    auto then = os::decode(text);
    then.erase("format");
    expect_kept(then, os::decode(encode_history(decode_history(text))));
  }
}

TEST_P(RecordedQueue, JobsLookAsTheyDid) {
  auto jobs = Json::parse(os::read_file(file("jobs.json")));
  ASSERT_FALSE(jobs.empty());
  for (const auto& [job, then] : jobs.items()) {
    if (then.at("started").is_null()) then.erase("wait_seconds");
    if (auto& reason = then.at("reason"); reason.is_object()) reason = {{"kind", reason.at("kind")}};
    expect_kept(then, Json::parse(lab.gpuq({"show", "--json", job}).out));
  }
  EXPECT_THAT(lab.gpuq({"gpus"}).out, HasSubstr("a noisy fan"));
}

TEST_P(RecordedQueue, AHeldScriptRunsInItsEnvironment) {
  const auto job = named("held");
  ASSERT_EQ(lab.gpuq({"release", job}).status, 0);
  EXPECT_EQ(lab.wait(job), 42);
}

TEST_P(RecordedQueue, TheSupervisorsFilesSayHowRunningJobsEnded) {
  EXPECT_EQ(lab.wait(named("unseen")), 7);
  lab.wait(named("running"));
  EXPECT_EQ(lab.state(named("running")), "interrupted");
}

// The first releases were recorded without these.
class RecordedRuns : public RecordedQueue {};

TEST_P(RecordedRuns, AContinuedJobGoesOnAfterItsFinishedStage) {
  EXPECT_EQ(lab.wait(named("continued")), 5);
}

TEST_P(RecordedRuns, BooksAreUnderstoodInFull) {
  const stages::StageBook copy(lab.home() / "copy");
  std::filesystem::create_directories(copy.folder() / "notes");
  Words engines;
  for (const auto& folder : std::filesystem::directory_iterator(file("state/stages"))) {
    const auto expect_page_kept = [&](const Path& page) {
      auto then = os::decode(os::read_file(folder / page));
      then.erase("format");
      expect_kept(then, os::decode(os::read_file(copy.folder() / page)));
    };
    const stages::StageBook book(folder);
    copy.save(book.tally().value());
    expect_page_kept("tally");
    for (const auto& note : book.notes()) {
      copy.save(note);
      expect_page_kept(Path("notes") / note.name);
      engines.push_back(note.engine);
    }
  }
  EXPECT_THAT(engines, testing::UnorderedElementsAre("", "gromacs"));
}

TEST_P(RecordedRuns, ATuningLooksAsItDid) {
  expect_kept(Json::parse(os::read_file(file("tuning.json"))),
              Json::parse(lab.gpuq({"tune", "--show", "--json"}).out));
}

const auto name_of_release = [](const auto& info) { return info.param; };
INSTANTIATE_TEST_SUITE_P(Formats, Recorded, testing::ValuesIn(releases_with("state")), name_of_release);
INSTANTIATE_TEST_SUITE_P(Formats, RecordedQueue, testing::ValuesIn(releases_with("state")), name_of_release);
INSTANTIATE_TEST_SUITE_P(Formats, RecordedRuns, testing::ValuesIn(releases_with("tuning.json")),
                         name_of_release);

}  // namespace
}  // namespace gpuq::test
