#include "store/store.h"

#include <algorithm>

#include "job/codec.h"
#include "os/json.h"
#include "store/schema.h"

namespace gpuq {
namespace {

std::int64_t to_column(Time time) {
  return time.time_since_epoch().count();
}

std::vector<JobRecord> read_records(Query rows) {
  std::vector<JobRecord> jobs;
  while (rows.next()) {
    auto& job = jobs.emplace_back(os::decode(rows.text(1)).get<JobRecord>());
    job.id = JobId{rows.integer(0)};
  }
  return jobs;
}

std::optional<JobRecord> read_record(Query row) {
  auto jobs = read_records(std::move(row));
  if (jobs.empty()) return std::nullopt;
  return std::move(jobs.front());
}

// No two runs share a number.
Indices united(std::vector<Indices::Run> runs) {
  std::ranges::sort(runs, {}, &Indices::Run::first);
  const auto interleave = [](const Indices::Run& run, const Indices::Run& next) {
    return next.first < run.last;
  };
  if (std::ranges::adjacent_find(runs, interleave) != runs.end()) {
    auto numbers = Indices{std::move(runs)}.numbers();
    std::ranges::sort(numbers);
    return Indices::of(numbers);
  }
  Indices all;
  for (const auto& run : runs) {
    if (!all.empty() && all.runs.back().step == 1 && run.step == 1 && run.first == all.back() + 1) {
      all.runs.back().last = run.last;
    } else {
      all.runs.push_back(run);
    }
  }
  return all;
}

// Each row has a task, or else a record of several. Those may be a million, so their runs are kept whole.
Indices read_tasks(Query rows) {
  std::vector<Indices::Run> runs;
  while (rows.next()) {
    const auto task = static_cast<int>(rows.integer(0));
    if (rows.text(1).empty()) {
      runs.push_back({task, task});
    } else {
      std::ranges::copy(os::decode(rows.text(1)).get<JobRecord>().array->tasks.runs,
                        std::back_inserter(runs));
    }
  }
  return united(std::move(runs));
}

}  // namespace

Store::Store(const Path& file) : database_(file) {
  prepare_schema(database_, file);
}

void Store::commit() {
  if (database_.in_transaction()) database_.query("COMMIT").next();
}

void Store::roll_back() {
  if (database_.in_transaction()) database_.query("ROLLBACK").next();
}

JobId Store::add(const JobRecord& job, const Payload& payload, const std::string& request_id) {
  change("INSERT INTO jobs (request_id, record) VALUES (?, ?)", request_id, os::encode(job));
  const auto id = database_.last_id();
  change("INSERT INTO payloads (job, payload) VALUES (?, ?)", id, os::encode(payload));
  return JobId{id};
}

JobId Store::add_part(const JobRecord& tasks) {
  change("INSERT INTO jobs (record) VALUES ('')");
  auto part = tasks;
  part.id = JobId{database_.last_id()};
  update(part);
  return part.id;
}

void Store::update(const JobRecord& job) {
  std::optional<std::int64_t> ended;
  std::optional<std::int64_t> array;
  std::optional<std::int64_t> task;
  if (job.outcome) ended = to_column(job.outcome->ended);
  if (job.array) array = format_as(job.array->id);
  if (job.array && job.array->tasks.size() == 1) task = job.array->tasks.front();
  const std::int64_t failed = job.outcome && job.state != JobState::Completed ? 1 : 0;
  change("UPDATE jobs SET record = ?, ended = ?, failed = ?, array_id = ?, task = ? WHERE id = ?",
         os::encode(job), ended, failed, array, task, format_as(job.id));
}

std::optional<JobRecord> Store::find(JobId id) {
  return read_record(database_.query("SELECT id, record FROM jobs WHERE id = ?", format_as(id)));
}

std::optional<JobRecord> Store::find_request(const std::string& request_id) {
  return read_record(database_.query("SELECT id, record FROM jobs WHERE request_id = ?", request_id));
}

Payload Store::payload(JobId id) {
  auto row = database_.query("SELECT payload FROM payloads WHERE job = ?", format_as(id));
  if (!row.next()) throw StoreError(fmt::format("the database has lost the script of job {}", id));
  return os::decode(row.text(0)).get<Payload>();
}

std::vector<JobRecord> Store::unfinished() {
  return read_records(database_.query("SELECT id, record FROM jobs WHERE ended IS NULL"));
}

std::vector<JobRecord> Store::latest_finished(Time since, std::optional<int> most) {
  return read_records(
      database_.query("SELECT id, record FROM jobs WHERE ended >= ? ORDER BY ended DESC LIMIT ?",
                      to_column(since), most.value_or(-1)));
}

std::vector<JobRecord> Store::next_finished(Time ended, JobId after, std::optional<int> most) {
  return read_records(
      database_.query("SELECT id, record FROM jobs WHERE (ended, id) > (?, ?) ORDER BY ended, id LIMIT ?",
                      to_column(ended), format_as(after), most.value_or(-1)));
}

bool Store::is_array(JobId id) {
  return database_.query("SELECT 1 FROM jobs WHERE id = ? AND array_id = id", format_as(id)).next();
}

bool Store::has_failed(JobId id) {
  return database_.query("SELECT 1 FROM jobs WHERE id = ? AND failed", format_as(id)).next();
}

std::vector<JobRecord> Store::array_parts(const JobRef& meant) {
  const auto array = format_as(meant.id);
  return read_records(
      database_.query("SELECT id, record FROM jobs WHERE array_id = ? AND task IS NULL UNION ALL "
                      "SELECT id, record FROM jobs WHERE array_id = ? AND task BETWEEN ? AND ?",
                      array, array, meant.tasks ? meant.tasks->front() : 0,
                      meant.tasks ? meant.tasks->back() : max_task_index));
}

Indices Store::all_tasks(JobId array) {
  return read_tasks(database_.query("SELECT task, iif(task IS NULL, record, '') FROM jobs WHERE array_id = ?",
                                    format_as(array)));
}

Indices Store::failed_tasks(JobId array) {
  return read_tasks(
      database_.query("SELECT task, iif(task IS NULL, record, '') FROM jobs WHERE array_id = ? AND failed",
                      format_as(array)));
}

void Store::keep_scratch(KeptScratch kept) {
  change("INSERT OR REPLACE INTO kept_scratch (job, expires) VALUES (?, ?)", format_as(kept.job),
         to_column(kept.expires));
}

void Store::forget_scratch(JobId job) {
  change("DELETE FROM kept_scratch WHERE job = ?", format_as(job));
}

std::optional<Store::KeptScratch> Store::oldest_scratch() {
  auto row = database_.query("SELECT job, expires FROM kept_scratch ORDER BY expires LIMIT 1");
  if (!row.next()) return std::nullopt;
  return KeptScratch{JobId{row.integer(0)}, Time(Milliseconds(row.integer(1)))};
}

}  // namespace gpuq
