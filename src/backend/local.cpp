#include "backend/local.h"

#include "backend/daemon_client.h"
#include "backend/preflight.h"
#include "os/random.h"

namespace gpuq {
namespace {

class LocalBackend : public Backend {
 public:
  explicit LocalBackend(Instance instance) : daemon_(std::move(instance)) {}

  Receipt submit(const Submission& submission) override {
    preflight(submission);
    protocol::Submit call{os::random_token(), submission};
    // So that gpuq's commands in the job find this queue, from whatever folder.
    for (const auto& [name, value] : daemon_.instance().variables())
      call.submission.payload.environment[name] = value;
    return daemon_.call(std::move(call));
  }

  std::vector<JobRecord> jobs(const JobQuery& query) override { return daemon_.call(protocol::List{query}); }

  JobRecord wait(JobId id) override { return daemon_.call(protocol::Wait{id}); }

  std::vector<Unaffected> act(JobAction action, const std::vector<JobId>& ids) override {
    return daemon_.call(protocol::Act{action, ids});
  }

  MachineUse machine() override { return daemon_.call(protocol::Inspect{}); }

 private:
  DaemonClient daemon_;
};

}  // namespace

std::unique_ptr<Backend> local_backend(Instance instance) {
  return std::make_unique<LocalBackend>(std::move(instance));
}

}  // namespace gpuq
