#include "daemon/listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>

#include "backend/job_stream.h"
#include "daemon/gate.h"
#include "job/packed.h"
#include "syntax/amounts.h"
#include "syntax/text.h"

namespace gpuq::daemon {
namespace {

using protocol::Frame;

// A slice takes a millisecond or two, and fits a socket's buffer.
constexpr std::size_t slice_bytes = mebibyte / 8;
constexpr int slice_rows = 1000;

// Figures of the moment would mislead once they are old, as when a sampler hangs on a disk.
void add_summary(JobRecord& job, const State& state) {
  auto& summary = job.summary = state.supervisors.summary(job.id);
  const auto age = summary ? current_time() - summary->sampled : Milliseconds(0);
  if (age < 2 * state.settings.sample_interval + std::chrono::minutes(10)) return;
  summary->ns_per_day = summary->busy_cores = std::nullopt;
  summary->expected_finish.reset();
  summary->memory.reset();
  for (auto& card : summary->cards) card.idle_since.reset();
  job.notices.push_back(
      fmt::format("it was last sampled {} ago, so its figures stand still. Check that its disks and the "
                  "state folder's answer, and have room.",
                  format_duration(age)));
}

class Listing : public RecordSource {
 public:
  Listing(JobQuery query, Caller caller, State& state)
      : query_(std::move(query)), caller_(std::move(caller)), state_(state) {
    for (auto& name : query_.names) name = lower_case(name);
    for (const auto& meant : query_.jobs) named_[meant.id].push_back(&meant);
    if (!named_.empty()) {
      stages_ = {&Listing::write_named};
    } else if (!query_.finished_since) {
      stages_ = {&Listing::write_unfinished};
    } else if (query_.page_after) {
      stages_ = {&Listing::write_finished, &Listing::write_unfinished};
    } else {
      // In this order, a job that ends meanwhile is not missed.
      stages_ = {&Listing::write_unfinished, &Listing::write_finished};
    }
    span_ = {.after = {query_.finished_since.value_or(Time{}), query_.page_after.value_or(JobId{})},
             .latest_first = !query_.page_after,
             .user = query_.only_user,
             .name = query_.names.size() == 1 ? query_.names[0] : ""};
    if (named_.empty() && !query_.without_waiting)
      write_frame(slice_, Frame::Estimate,
                  fmt::to_string(queue().running().size() + queue().waiting_count() + slice_rows));
  }

  bool write_slice(std::string& out) override {
    rows_read_ = 0;
    while (!stages_.empty() && (this->*stages_.front())()) stages_.pop_front();
    if (stages_.empty()) write_frame(slice_, Frame::End);
    out += slice_;
    slice_.clear();
    return !stages_.empty();
  }

 private:
  Queue& queue() { return state_.queue; }

  const WaitReasons& reasons() {
    return reasons_ ? *reasons_ : reasons_.emplace(state_.dispatcher.reasons());
  }

  // Counts the row that is about to be read.
  bool has_room() { return slice_.size() < slice_bytes && rows_read_++ < slice_rows; }

  // Each stage is false if the slice filled up first.

  bool write_unfinished() {
    if (query_.page_after && finished_count_ == query_.most_finished) return true;
    if (query_.without_waiting) {
      for (const auto& [id, job] : queue().running()) write(job);
      return true;
    }
    for (auto rows = queue().store().unfinished(reached_); rows.next(); reached_ = rows.id()) {
      if (!has_room()) return false;
      if (is_wanted(rows) && !write_like_others(rows))
        write(unpacked<JobRecord>(rows.record()), rows.record());
    }
    return true;
  }

  bool write_finished() {
    for (auto rows = queue().store().finished(span_);
         finished_count_ != query_.most_finished && rows.next();) {
      if (!has_room()) return false;
      (span_.latest_first ? span_.before : span_.after) = rows.place();
      if (!is_wanted(rows)) continue;
      ++finished_count_;
      if (caller_.is_administrator) {
        write_frame(slice_, Frame::Record, rows.record());
      } else {
        write(unpacked<JobRecord>(rows.record()), rows.record());
      }
    }
    return true;
  }

  bool write_named() {
    for (auto family = named_.lower_bound(reached_); has_room();) {
      if (!parts_.empty()) {
        write_if_meant(parts_.back());
        parts_.pop_back();
      } else if (family == named_.end()) {
        return true;
      } else {
        parts_ = parts_of(family->first, family->second);
        reached_ = ++family == named_.end() ? JobId{INT64_MAX} : family->first;
      }
    }
    return false;
  }

  std::vector<JobId> parts_of(JobId id, const std::vector<const JobRef*>& meant) {
    if (!queue().store().is_array(id)) return {id};
    return queue().store().array_parts(meant.size() == 1 ? *meant[0] : JobRef(id));
  }

  // A record that is named twice has the tasks of both.
  void write_if_meant(JobId id) {
    auto job = queue().store().find(id);
    if (!job) return;
    bool is_named = false;
    auto unnamed = job->array ? job->array->tasks : Indices{};
    for (const auto family : {id, ref_of(*job).id}) {
      const auto found = named_.find(family);
      if (found == named_.end()) continue;
      for (const auto* meant : found->second) {
        if (!is_meant(*job, *meant)) continue;
        is_named = true;
        unnamed = meant->tasks ? unnamed - *meant->tasks : Indices{};
      }
    }
    if (!unnamed.empty()) job->array->tasks = job->array->tasks - unnamed;
    if (is_named) write(std::move(*job));
  }

  bool is_wanted(const Rows& row) const {
    return (query_.only_user.empty() || row.user() == query_.only_user) &&
           (query_.names.empty() || std::ranges::count(query_.names, lower_case(row.name())) > 0);
  }

  // Most of a long queue need not even be unpacked. False for a job that must be.
  bool write_like_others(const Rows& row) {
    if (!query_.brief_reasons || !caller_.is_administrator || state_.pause) return false;
    const auto likeness = queue().likeness_if_ready(row.id());
    if (!likeness || reasons().has_examined(row.id())) return false;
    const auto record = row.record();
    auto& reason = packed_reasons_[*likeness];
    if (reason.empty()) reason = pack_wait_reason(reason_for(unpacked<JobRecord>(record)));
    write_frame(slice_, Frame::Record, record, reason);
    return true;
  }

  // Where `stored` is the job as it stands, it goes out as it is.
  void write(JobRecord job, std::string_view stored = {}) {
    const bool runs = job.state == JobState::Running;
    const bool is_private = !may_see_all_of(caller_, job);
    if (runs) add_summary(job, state_);
    // The rest may be many files to read, so it is only for those who ask about particular jobs.
    if (runs && !named_.empty() && !is_private) state_.supervisors.complete_record(job);
    if (!runs && !is_finished(job.state)) job.wait_reason = reason_for(job);
    if (is_private) withhold(job);
    if (runs || is_private || stored.empty()) return write_frame(slice_, Frame::Record, pack(job));
    write_frame(slice_, Frame::Record, stored, job.wait_reason ? pack_wait_reason(*job.wait_reason) : "");
  }

  WaitReason as_asked_for(const WaitReason& reason) const {
    if (query_.brief_reasons) return {reason.kind, reason.summary};
    if (!query_.unexplained_reasons) return reason;
    return {.kind = reason.kind,
            .summary = reason.summary,
            .limit = reason.limit,
            .expected_start = reason.expected_start};
  }

  WaitReason reason_for(const JobRecord& job) {
    if (const auto reason = standstill_of(job)) return as_asked_for(*reason);
    const bool is_ready = !has_gate(job) || queue().is_ready(job.id);
    auto reason = is_ready ? as_asked_for(reasons().of(job)) : as_asked_for(gate_of(job));
    if (!query_.brief_reasons) reason.rank = reasons().rank(job);
    return reason;
  }

  std::optional<WaitReason> standstill_of(const JobRecord& job) const {
    using Kind = WaitReason::Kind;
    if (job.state == JobState::Held && job.held_by_administrator)
      return WaitReason{Kind::Held, "held", "An administrator holds it, and only one can release it."};
    if (job.state == JobState::Held) {
      return WaitReason{
          Kind::Held, "held",
          fmt::format("It is held. `gpuq release {}` lets it start.", shell_quote(label_of(job)))};
    }
    if (state_.pause) {
      return WaitReason{
          Kind::Paused, "queue paused",
          fmt::format("No job can start: {}. The queue goes on by itself once that is put right.",
                      state_.pause->cause)};
    }
    return std::nullopt;
  }

  WaitReason gate_of(const JobRecord& job) {
    auto reason =
        judge_gate(job, queue(), current_time(), Inquiry::Full)
            .closed_by.value_or(WaitReason{WaitReason::Kind::Turn, "its start", "It is about to start."});
    queue().shed();
    return reason;
  }

  JobQuery query_;
  Caller caller_;
  State& state_;
  std::map<JobId, std::vector<const JobRef*>> named_;
  std::deque<bool (Listing::*)()> stages_;
  std::optional<WaitReasons> reasons_;  // One plan serves the whole listing.
  std::map<Likeness, std::string> packed_reasons_;

  JobId reached_{};           // Among the unfinished jobs, or those named.
  std::vector<JobId> parts_;  // What is left of the one named last.
  HistorySpan span_;          // What is left of the finished jobs.
  int finished_count_ = 0;

  std::string slice_;
  int rows_read_ = 0;
};

}  // namespace

std::unique_ptr<RecordSource> list_jobs(JobQuery query, Caller caller, State& state) {
  return std::make_unique<Listing>(std::move(query), std::move(caller), state);
}

}  // namespace gpuq::daemon
