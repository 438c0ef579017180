#include "daemon/queue.h"

#include <fmt/compile.h>

#include <algorithm>

#include "job/packed.h"
#include "os/digest.h"

namespace gpuq::daemon {
namespace {

// Enough for the jobs that one scheduling pass after another looks at.
constexpr std::size_t most_records_kept = 2000;

std::string user_and_name(const JobRecord& job) {
  return job.user + '\0' + job.spec.name;
}

bool bears_array_id(const JobRecord& job) {
  return job.array && job.array->id == job.id;
}

}  // namespace

bool has_gate(const JobRecord& job) {
  const auto& spec = job.spec;
  return job.state == JobState::Waiting &&
         (spec.not_before || spec.array_throttle || !spec.dependencies.empty());
}

Likeness likeness_of(const JobRecord& job) {
  const Claimed claimed(job.spec.request);
  return os::Digest64()
      .add(fmt::format(FMT_COMPILE("{} {} {} {} {}"), claimed.gpus, claimed.card_parts, claimed.cpus,
                       job.user, job.spec.queue))
      .value();
}

Queue::Queue(const Path& database) : store_(database) {
  load();
}

std::optional<Likeness> Queue::likeness_if_ready(JobId id) const {
  const auto found = waiting_.find(id);
  return found != waiting_.end() ? found->second : std::nullopt;
}

const JobRecord* Queue::unfinished(JobId id) const {
  for (const auto* jobs : {&running_, &std::as_const(read_)}) {
    if (const auto found = jobs->find(id); found != jobs->end()) return &found->second;
  }
  return waiting_.contains(id) ? &read_.emplace(id, store_.find(id).value()).first->second : nullptr;
}

std::vector<const JobRecord*> Queue::unfinished_parts(const JobRef& meant) const {
  std::vector<const JobRecord*> found;
  if (const auto* job = unfinished(meant.id); job && !bears_array_id(*job)) found.push_back(job);
  for (auto part = by_array_.lower_bound({meant.id, {}}); part != by_array_.end() && part->first == meant.id;
       ++part) {
    found.push_back(unfinished(part->second));
  }
  std::erase_if(found, [&](const JobRecord* job) { return !is_meant(*job, meant); });
  return found;
}

bool Queue::has_unfinished_parts(const JobRef& meant) const {
  if (meant.tasks) return !unfinished_parts(meant).empty();
  const auto part = by_array_.lower_bound({meant.id, {}});
  return waiting_.contains(meant.id) || running_.contains(meant.id) ||
         (part != by_array_.end() && part->first == meant.id);
}

std::optional<JobId> Queue::namesake_before(const JobRecord& job) const {
  const auto key = user_and_name(job);
  const auto own = by_name_.lower_bound({key, job.id});
  if (own == by_name_.begin() || std::prev(own)->first != key) return std::nullopt;
  return std::prev(own)->second;
}

void Queue::shed() {
  if (read_.size() > most_records_kept) read_.clear();
}

std::optional<JobRecord> Queue::find(JobId id) {
  const auto* job = unfinished(id);
  return job ? *job : store_.find(id);
}

std::vector<JobRecord> Queue::parts(const JobRef& meant) {
  std::vector<JobRecord> found;
  for (const auto id : store_.is_array(meant.id) ? store_.array_parts(meant) : std::vector{meant.id}) {
    if (auto job = store_.find(id)) found.push_back(std::move(*job));
  }
  std::erase_if(found, [&](const JobRecord& job) { return !is_meant(job, meant); });
  return found;
}

JobId Queue::add(JobRecord job, const Payload& payload, const std::string& request_id) {
  const auto id = job.id = store_.add(job, payload, request_id);
  if (job.array) job.array->id = id;
  note(job);
  file(std::move(job));
  return id;
}

void Queue::change(JobId id, const std::function<void(JobRecord&)>& edit) {
  auto job = unfinished(id) ? take(id) : store_.find(id).value();
  note(job);  // Under its old name too.
  const auto before = job.state;
  edit(job);
  store_.update(job);
  if (job.spec.mail && job.state != before)
    milestones_.push_back({job, before, !has_unfinished_parts(ref_of(job).id)});
  note(job);
  file(std::move(job));
}

JobId Queue::single_out(JobId id, const Indices& tasks) {
  auto part = find(id).value();
  const auto rest = part.array->tasks - tasks;
  if (rest.empty()) return id;
  part.array->tasks = part.array->tasks & tasks;
  change(id, [&](JobRecord& job) { job.array->tasks = rest; });
  const auto part_id = part.id = store_.add_part(part);
  note(part);
  file(std::move(part));
  return part_id;
}

bool Queue::set_gate(JobId id, bool open) {
  if (open == is_ready(id)) return false;
  file(take(id), open);
  return true;
}

void Queue::commit() {
  store_.commit();
  shed();
}

void Queue::roll_back() {
  store_.roll_back();
  milestones_.clear();
  load();
}

void Queue::load() {
  running_.clear();
  waiting_.clear();
  read_.clear();
  tethered_.clear();
  by_array_.clear();
  by_name_.clear();
  line_ = {};
  ready_for_gpus_ = 0;
  for (auto rows = store_.unfinished(); rows.next();) {
    auto job = unpacked<JobRecord>(rows.record());
    if (has_gate(job)) note(job);
    index(job, false);
    if (job.state == JobState::Running) running_.emplace(rows.id(), std::move(job));
  }
}

void Queue::note(const JobRecord& job) {
  changes_.push_back({job.id, job.array ? job.array->id : job.id, job.spec.name});
}

void Queue::index(const JobRecord& job, bool gate_is_open) {
  if (job.array) by_array_.emplace(job.array->id, job.id);
  by_name_.emplace(user_and_name(job), job.id);
  if (!job.spec.tether.empty()) tethered_.insert(job.id);
  if (job.state == JobState::Running) return;
  const bool ready = job.state == JobState::Waiting && (gate_is_open || !has_gate(job));
  waiting_.emplace_hint(waiting_.end(), job.id, ready ? std::optional(likeness_of(job)) : std::nullopt);
  line_.enter(job, ready);
  if (ready && job.spec.request.gpus > 0) ++ready_for_gpus_;
}

void Queue::file(JobRecord job, bool gate_is_open) {
  if (is_finished(job.state)) return;
  index(job, gate_is_open);
  const auto id = job.id;
  auto& records = job.state == JobState::Running ? running_ : read_;
  records.emplace(id, std::move(job));
}

JobRecord Queue::take(JobId id) {
  if (unfinished(id) == nullptr) fail("job {} is not in the queue", id);
  auto job = std::move((running_.contains(id) ? running_ : read_).extract(id).mapped());
  if (job.array) by_array_.erase({job.array->id, id});
  by_name_.erase({user_and_name(job), id});
  tethered_.erase(id);
  if (is_ready(id) && job.spec.request.gpus > 0) --ready_for_gpus_;
  if (waiting_.erase(id) > 0) line_.leave(job);
  return job;
}

}  // namespace gpuq::daemon
