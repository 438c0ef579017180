#include "support/queue_lab.h"

#include <csignal>

#include "os/spawn.h"
#include "support/expect.h"

namespace gpuq::test {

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
