#include "support/queue_user.h"

#include <unistd.h>

#include "os/json.h"
#include "support/expect.h"

namespace gpuq::test {
namespace {

std::string contents_of(const os::Fd& file) {
  lseek(file.get(), 0, SEEK_SET);
  return os::read_all(file.get());
}

}  // namespace

Run run_to_end(os::Spawn what, std::string_view input) {
  const auto in = os::memory_file(input);
  const auto out = os::memory_file("");
  const auto err = os::memory_file("");
  what.descriptors = {{0, in.get()}, {1, out.get()}, {2, err.get()}};
  const int status = os::wait_for(os::spawn(what));
  return {status, contents_of(out), contents_of(err)};
}

std::string QueueUser::read(const Path& file) const {
  return os::try_read_file(working_folder() / file).value_or("");
}

std::string QueueUser::submit(Words options, const std::string& line) const {
  options.insert(options.begin(), "submit");
  options.insert(options.end(), {"--", "bash", "-c", line});
  const auto submitted = gpuq(options);
  if (submitted.status != 0) fail("submit failed: {}", submitted.err);
  return std::string(trim(submitted.out));
}

std::string QueueUser::submit_gated(Words options, const std::string& before,
                                    const std::string& after) const {
  return submit(std::move(options), before + R"(
    echo $PPID >supervisor-$GPUQ_JOB_ID; echo $$ >leader-$GPUQ_JOB_ID
    while [ -e leader-$GPUQ_JOB_ID ] && [ ! -e go-$GPUQ_JOB_ID ]; do sleep 0.05; done
  )" + after);
}

void QueueUser::await_gate(const std::string& job) const {
  if (!eventually([&] { return read("leader-" + job).ends_with('\n'); }))
    fail("job {} never reached its gate: {}", job, gpuq({"show", job}).out);
}

void QueueUser::let_go(const std::string& job) const {
  os::write_file(working_folder() / ("go-" + job), "");
}

std::string QueueUser::start(Words options, const std::string& before, const std::string& after) const {
  auto job = submit_gated(std::move(options), before, after);
  await_gate(job);
  return job;
}

std::string QueueUser::json(Words command, const std::string& pointer) const {
  command.emplace_back("--json");
  const auto answer = gpuq(command);
  if (answer.out.empty()) fail("{} failed: {}", command[0], answer.err);
  const auto value = Json::parse(answer.out).at(Json::json_pointer(pointer));
  return value.is_string() ? value.get<std::string>() : value.dump();
}

}  // namespace gpuq::test
