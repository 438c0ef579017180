#include "support/queue_lab.h"

#include <csignal>

#include "os/json.h"
#include "os/spawn.h"
#include "support/expect.h"

namespace gpuq::test {

std::string QueueLab::submit(Words options, const std::string& line) const {
  options.insert(options.begin(), "submit");
  options.insert(options.end(), {"--", "bash", "-c", line});
  const auto submitted = gpuq(options);
  if (submitted.status != 0) fail("submit failed: {}", submitted.err);
  return std::string(trim(submitted.out));
}

std::string QueueLab::submit_gated(Words options, const std::string& before, const std::string& after) const {
  return submit(std::move(options), before + R"(
    echo $PPID >supervisor-$GPUQ_JOB_ID; echo $$ >leader-$GPUQ_JOB_ID
    while [ -e leader-$GPUQ_JOB_ID ] && [ ! -e go-$GPUQ_JOB_ID ]; do sleep 0.05; done
  )" + after);
}

void QueueLab::await_gate(const std::string& job) const {
  leader(job);
}

void QueueLab::let_go(const std::string& job) const {
  folder.write("go-" + job, "");
}

std::string QueueLab::start(Words options, const std::string& before, const std::string& after) const {
  auto job = submit_gated(std::move(options), before, after);
  await_gate(job);
  return job;
}

std::string QueueLab::json(Words command, const std::string& pointer) const {
  command.emplace_back("--json");
  const auto answer = gpuq(command);
  if (answer.out.empty()) fail("{} failed: {}", command[0], answer.err);
  const auto value = Json::parse(answer.out).at(Json::json_pointer(pointer));
  return value.is_string() ? value.get<std::string>() : value.dump();
}

os::ProcessId QueueLab::process_in(const Path& pid_file) const {
  if (!eventually([&] { return read(pid_file).ends_with('\n'); }))
    fail("{} was never written", pid_file.native());
  return os::find_process(std::stoi(read(pid_file))).value().id;
}

os::ProcessId QueueLab::daemon() const {
  return os::find_process(std::stoi(json({"daemon", "status"}, "/pid"))).value().id;
}

os::ProcessId QueueLab::supervisor(const std::string& gated_job) const {
  return process_in("supervisor-" + gated_job);
}

os::ProcessId QueueLab::leader(const std::string& gated_job) const {
  return process_in("leader-" + gated_job);
}

void kill_now(os::ProcessId process) {
  os::send_signal(process, SIGKILL);
  if (!eventually([&] { return !os::is_alive(process); })) fail("process {} would not die", process.pid);
}

Bystander::Bystander() : id(os::find_process(os::spawn({"sleep", {"sleep", "600"}})).value().id) {}

Bystander::~Bystander() {
  os::send_signal(id, SIGKILL);
  os::wait_for(id.pid);
}

}  // namespace gpuq::test
