#include "backend/local.h"

#include <algorithm>
#include <iterator>

#include "backend/daemon_client.h"
#include "backend/preflight.h"
#include "job/history.h"
#include "os/random.h"

namespace gpuq {
namespace {

// The daemon serves others between batches, and may start jobs. So what halts them begins at the back of the
// queue.
std::vector<std::vector<JobRef>> batches_of(const std::vector<JobRef>& jobs, JobAction action) {
  constexpr std::size_t batch_size = 1000;
  std::vector<std::vector<JobRef>> batches(1);
  for (const auto& job : jobs) {
    if (batches.back().size() == batch_size) batches.emplace_back();
    batches.back().push_back(job);
  }
  if (action == JobAction::Cancel || action == JobAction::Hold) std::ranges::reverse(batches);
  return batches;
}

class LocalBackend : public Backend {
 public:
  explicit LocalBackend(Instance instance) : daemon_(std::move(instance)) {}

  Receipt submit(Submission submission) override {
    preflight(submission);
    protocol::Submit call{os::random_token(), std::move(submission)};
    // So that gpuq's commands in the job find this queue, from whatever folder.
    for (const auto& [name, value] : daemon_.instance().variables())
      call.submission.payload.environment[name] = value;
    return daemon_.call(std::move(call));
  }

  std::vector<JobRecord> jobs(const JobQuery& query) override { return daemon_.call(protocol::List{query}); }

  void visit_jobs(const JobQuery& query, const JobVisitor& visit) override { daemon_.visit({query}, visit); }

  std::optional<JobHistory> history(JobId record, const std::string& token) override {
    const auto stored = daemon_.call(protocol::Recall{record, token});
    if (stored.text.empty()) return std::nullopt;
    try {
      return decode_history(stored.text);
    } catch (const Error& error) {
      fail("cannot read {}: {}", daemon_.instance().history(record, token).native(), error.what());
    }
  }

  JobRecord wait(const JobRef& job) override { return daemon_.call(protocol::Wait{job}); }

  std::vector<Unaffected> act(JobAction action, const std::vector<JobRef>& jobs) override {
    std::vector<Unaffected> unaffected;
    for (auto& batch : batches_of(jobs, action))
      std::ranges::move(daemon_.call(protocol::Act{action, std::move(batch)}),
                        std::back_inserter(unaffected));
    return unaffected;
  }

  std::vector<Unaffected> signal(JobSignal signal, const std::vector<JobRef>& jobs) override {
    return daemon_.call(protocol::Signal{signal, jobs});
  }

  std::vector<Unaffected> amend(const Amendment& amendment, const std::vector<JobRef>& jobs) override {
    return daemon_.call(protocol::Amend{amendment, jobs});
  }

  MachineUse machine() override { return daemon_.call(protocol::Inspect{}); }
  Shares shares() override { return daemon_.call(protocol::ListShares{}); }
  void drain(const DrainOrder& order) override { daemon_.call(protocol::SetDrain{order}); }
  void reload() override { daemon_.call(protocol::Reload{}); }

 private:
  DaemonClient daemon_;
};

}  // namespace

std::unique_ptr<Backend> local_backend(Instance instance) {
  return std::make_unique<LocalBackend>(std::move(instance));
}

}  // namespace gpuq
