#pragma once

// A job in LSF's terms.

#include <array>
#include <vector>

#include "job/names.h"
#include "job/record.h"

namespace gpuq::lsf::query {

enum class Status { Pending, Held, Running, Suspended, Done, Exited };
inline constexpr Names<Status, 6> status_names{{"PEND", "PSUSP", "RUN", "USUSP", "DONE", "EXIT"}};

Status status_of(const JobRecord& job);

// What bsub was asked for; of any other job, its CPUs.
int slots_of(const JobRecord& job);

// The hosts of a job that has started, each with an even share of its slots.
std::vector<std::pair<std::string, int>> slots_by_host(const JobRecord& job);

// Empty if the job has no such label.
std::string label_in(const JobRecord& job, const char* key);
std::string project_of(const JobRecord& job);

// LSF's words for why a job has not started, and for why gpuq ended it. Empty where there is nothing to say.
std::string pending_reason(const JobRecord& job);
std::string_view termination_reason(JobState state);

// Of a job that ran and failed, where it is known. A signal counts as a shell would report it.
std::optional<int> failure_code(const Outcome& outcome);

std::optional<Milliseconds> cpu_time_of(const JobRecord& job);
std::optional<Bytes> peak_memory_of(const JobRecord& job);

// "n1:0,1". Empty if it has no card.
std::string cards_of(const JobRecord& job);

// One line of a listing: a job, or one element of an array.
struct Element {
  const JobRecord* job;
  std::optional<int> index{};

  JobId id() const { return job->array ? job->array->id : job->id; }
  std::string full_id() const;  // "12[3]"
  std::string name() const;     // "scan[3]"
  JobRecord alone() const;      // Its record, without the other elements that share it.
};

// Oldest first, with an array's in order. They point to the records.
std::vector<Element> elements_of(const std::vector<JobRecord>& jobs);

// How many elements, or slots, are in each status.
class Tally {
 public:
  void add(const JobRecord& job, std::int64_t weight);
  void add_elements(const JobRecord& job) { add(job, 1); }
  void add_slots(const JobRecord& job) { add(job, slots_of(job)); }

  std::int64_t operator[](Status status) const { return counts_.at(static_cast<std::size_t>(status)); }
  std::int64_t total() const;

 private:
  std::array<std::int64_t, status_names.names.size()> counts_{};
};

}  // namespace gpuq::lsf::query
