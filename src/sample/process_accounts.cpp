#include "sample/process_accounts.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace gpuq::sample {
namespace {

constexpr std::size_t most_processes = 256;
constexpr std::size_t most_threads = 2048;  // Of all processes together.
constexpr std::size_t most_threads_each = 512;

template <typename Activity>
void keep_busiest(std::vector<Activity>& all, std::size_t most) {
  if (all.size() <= most) return;
  std::ranges::sort(all, std::greater(), &Activity::cpu_time);
  all.resize(most);
}

std::size_t threads_within(const std::vector<ProcessActivity>& processes, std::size_t each) {
  std::size_t count = 0;
  for (const auto& process : processes) count += std::min(process.threads.size(), each);
  return count;
}

// The ranks of an MPI program map the same libraries and buffers, so those count once.
std::optional<Bytes> memory_of(const std::vector<os::ProcessReading>& processes) {
  if (processes.empty()) return std::nullopt;
  Bytes own = 0;
  Bytes shared = 0;
  for (const auto& reading : processes) {
    own += reading.process.resident_bytes - reading.shared_bytes;
    shared = std::max(shared, reading.shared_bytes);
  }
  return own + shared;
}

}  // namespace

void ProcessAccounts::Account::update(const os::ProcessReading& reading, Time now, Use& use) {
  if (std::exchange(short_name, reading.short_name) != reading.short_name) {
    activity.name = os::program_name(id.pid);
    if (activity.name.empty()) activity.name = short_name;
  }
  activity.last_seen = now;
  use.cpu_time += reading.cpu_time - std::exchange(activity.cpu_time, reading.cpu_time);
  activity.peak_memory = std::max(activity.peak_memory, reading.process.resident_bytes);
  activity.thread_count = std::max(activity.thread_count, static_cast<int>(reading.threads.size()));

  auto before = std::exchange(threads, {});
  for (const auto& thread : reading.threads) {
    const auto known = before.extract(thread.id);
    const auto waited = known ? known.mapped().wait_time.value_or(Milliseconds(0)) : Milliseconds(0);
    if (thread.wait_time >= waited)
      use.wait_time = use.wait_time.value_or(Milliseconds(0)) + *thread.wait_time - waited;
    threads[thread.id] = {thread.id.pid, thread.name, thread.cpu_time,
                          std::max(thread.wait_time, known ? known.mapped().wait_time : std::nullopt),
                          thread.cpus};
  }
  for (auto& [thread_id, ended] : before) activity.threads.push_back(std::move(ended));
  if (activity.threads.size() > 2 * most_threads_each) keep_busiest(activity.threads, most_threads_each);
}

ProcessActivity ProcessAccounts::Account::with_all_threads() const {
  auto whole = activity;
  for (const auto& [thread_id, thread] : threads) whole.threads.push_back(thread);
  keep_busiest(whole.threads, most_threads_each);
  return whole;
}

ProcessAccounts::Use ProcessAccounts::add(const Observation& seen) {
  Use use{.memory = memory_of(seen.family.living)};
  auto before = std::exchange(living_, {});
  for (const auto& reading : seen.family.living) {
    const auto id = reading.process.id;
    if (const auto known = before.find(id.pid); known != before.end() && known->second.id == id) {
      living_.insert(before.extract(known));
    } else {
      living_[id.pid] = {
          .id = id,
          .activity = {.pid = id.pid, .parent = reading.process.parent, .started = seen.time - reading.age}};
    }
    living_[id.pid].update(reading, seen.time, use);
  }
  for (const auto& [pid, account] : before) ended_.push_back(account.with_all_threads());
  if (ended_.size() > 2 * most_processes) keep_busiest(ended_, most_processes);

  // The family's total has what came and went between two looks, but can lose what the living have shown.
  use.cpu_time = std::max(use.cpu_time, seen.family.cpu_time - cpu_time_);
  cpu_time_ += use.cpu_time;
  return use;
}

void ProcessAccounts::take_over(std::vector<ProcessActivity> earlier, const Observation& seen) {
  add(seen);
  std::erase_if(earlier, [&](const ProcessActivity& process) { return living_.contains(process.pid); });
  ended_ = std::move(earlier);
}

ProcessActivity* ProcessAccounts::living(int pid) {
  const auto found = living_.find(pid);
  return found == living_.end() ? nullptr : &found->second.activity;
}

std::vector<ProcessActivity> ProcessAccounts::busiest() const {
  auto all = ended_;
  for (const auto& [pid, account] : living_) all.push_back(account.with_all_threads());
  keep_busiest(all, most_processes);
  auto threads_each = most_threads_each;
  while (threads_within(all, threads_each) > most_threads) threads_each /= 2;
  for (auto& process : all) {
    keep_busiest(process.threads, threads_each);
    std::ranges::sort(process.threads, {}, &ThreadActivity::id);
  }
  std::ranges::sort(all, {},
                    [](const ProcessActivity& process) { return std::pair(process.started, process.pid); });
  return all;
}

}  // namespace gpuq::sample
