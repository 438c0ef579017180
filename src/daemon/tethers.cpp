#include "daemon/tethers.h"

#include "os/socket.h"

namespace gpuq::daemon {

Tethers::Tethers(const Queue& queue) : queue_(queue) {
  for (const auto id : queue.tethered()) attach(*queue.unfinished(id));
}

void Tethers::attach(const JobRecord& job) {
  if (job.spec.tether.empty()) return;
  auto& connection = connections_[job.id];
  try {
    connection =
        job.owner ? os::connect_to_user(job.spec.tether, job.owner->uid) : os::connect_to(job.spec.tether);
  } catch (const Error&) {
    connection.close();
  }
}

std::vector<JobId> Tethers::loose() {
  std::vector<JobId> ids;
  for (const auto& [id, connection] : connections_) {
    const auto* job = queue_.unfinished(id);
    if (!connection && job != nullptr && !job->cancel_requested) ids.push_back(id);
  }
  return ids;
}

void Tethers::watch(os::Poller& poller) {
  // Not sooner: until the commit, a job that has finished may yet be rolled back.
  std::erase_if(connections_, [&](const auto& entry) {
    const auto* job = queue_.unfinished(entry.first);
    return job == nullptr || job->spec.tether.empty();
  });
  for (auto& [id, connection] : connections_) {
    // A command says nothing to the daemon here, so there is something to read only when it has gone.
    if (connection) poller.on_readable(connection.get(), [tether = &connection] { tether->close(); });
  }
}

}  // namespace gpuq::daemon
