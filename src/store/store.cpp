#include "store/store.h"

#include <algorithm>
#include <functional>

#include "job/packed.h"
#include "store/schema.h"

namespace gpuq {
namespace {

std::optional<JobRecord> read_record(Query row) {
  if (!row.next()) return std::nullopt;
  return unpacked<JobRecord>(row.text(0));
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

}  // namespace

Store::Store(const Path& file)
    : tally_(file),
      database_(tally_.database_file(), [this](const auto& cause) { tally_.note_damage(cause); }) {
  prepare_schema(database_, file, tally_);
}

void Store::commit() {
  tally_.commit(database_);
}

void Store::roll_back() {
  if (database_.in_transaction()) database_.query("ROLLBACK").next();
}

JobId Store::add(JobRecord job, const Payload& payload, const std::string& request_id) {
  job.id = next_id();
  if (job.array) {
    job.array->id = job.id;
    change("INSERT INTO arrays (family, tasks) VALUES (?, ?)", job.id, Blob{pack(job.array->tasks)});
  }
  write(job, request_id);
  add_payload(job.id, payload);
  return job.id;
}

void Store::add_payload(JobId family, const Payload& payload) {
  for (const auto& piece : pack_in_pieces(payload))
    change("INSERT OR IGNORE INTO payloads (family, piece) VALUES (?, ?)", family, share_piece(piece));
}

JobId Store::add_part(JobRecord tasks) {
  tasks.id = next_id();
  write(tasks, std::nullopt);
  return tasks.id;
}

void Store::update(const JobRecord& job) {
  change("DELETE FROM prerequisites WHERE job = ?", job.id);
  write(job, std::nullopt);
}

JobId Store::next_id() {
  return JobId{stored_count(database_, "jobs") + 1};
}

void Store::write(const JobRecord& job, std::optional<std::string_view> request_id) {
  std::optional<Time> ended;
  std::optional<std::int64_t> status;
  std::optional<JobId> array;
  std::optional<std::int64_t> task;
  if (job.outcome) ended = job.outcome->ended;
  if (job.outcome) status = exit_status(*job.outcome);
  if (job.array) array = job.array->id;
  if (job.array && job.array->tasks.size() == 1) task = job.array->tasks.front();
  change(
      "INSERT INTO jobs (id, request_id, user, name, ended, status, array_id, task, record) "
      "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT (id) DO UPDATE "
      "SET (user, name, ended, status, array_id, task, record) = (?3, ?4, ?5, ?6, ?7, ?8, ?9)",
      job.id, request_id, job.user, job.spec.name, ended, status, array, task, Blob{pack(job)});
  for (const auto& alternatives : job.spec.dependencies) {
    for (const auto& condition : alternatives) {
      change("INSERT OR IGNORE INTO prerequisites SELECT ?, coalesce(array_id, id) FROM jobs WHERE id = ?",
             job.id, condition.job.id);
    }
  }
}

// Should another build hash differently, a piece is merely stored once more.
std::int64_t Store::share_piece(const std::string& bytes) {
  const auto hash = static_cast<std::int64_t>(std::hash<std::string>()(bytes));
  if (auto same = database_.query("SELECT id FROM pieces WHERE hash = ? AND bytes = ?", hash, Blob{bytes});
      same.next())
    return same.integer(0);
  change("INSERT INTO pieces (hash, bytes) VALUES (?, ?)", hash, Blob{bytes});
  return database_.last_id();
}

std::optional<JobRecord> Store::find(JobId id) {
  return read_record(database_.query("SELECT record FROM jobs WHERE id = ?", id));
}

std::optional<JobRecord> Store::find_request(const std::string& request_id) {
  return read_record(database_.query("SELECT record FROM jobs WHERE request_id = ?", request_id));
}

Payload Store::payload(JobId id) {
  return unpacked<Payload>(packed_payload(id));
}

std::string Store::packed_payload(JobId id) {
  auto rows = database_.query("SELECT bytes FROM payloads JOIN pieces ON id = piece WHERE family = ?", id);
  if (!rows.next()) throw StoreError(fmt::format("the database has lost the script of job {}", id));
  std::string packed(rows.text(0));
  while (rows.next()) packed += rows.text(0);
  return packed;
}

bool Store::is_array(JobId id) {
  return database_.query("SELECT 1 FROM jobs WHERE id = ? AND array_id = id", id).next();
}

bool Store::has_failed(JobId id) {
  return database_.query("SELECT 1 FROM jobs WHERE id = ? AND status > 0", id).next();
}

std::vector<JobId> Store::array_parts(const JobRef& meant) {
  auto rows = database_.query(
      "SELECT id FROM jobs WHERE array_id = ?1 AND task IS NULL UNION ALL "
      "SELECT id FROM jobs WHERE array_id = ?1 AND task BETWEEN ?2 AND ?3",
      meant.id, meant.tasks ? meant.tasks->front() : 0, meant.tasks ? meant.tasks->back() : max_task_index);
  std::vector<JobId> ids;
  while (rows.next()) ids.push_back(rows.id(0));
  return ids;
}

Indices Store::all_tasks(JobId array) {
  auto row = database_.query("SELECT tasks FROM arrays WHERE family = ?", array);
  return row.next() ? unpacked<Indices>(row.text(0)) : Indices{};
}

// A row has a task, or else a record of several. Those may be a million, so their runs are kept whole.
Indices Store::failed_tasks(JobId array) {
  auto rows = database_.query(
      "SELECT task, iif(task IS NULL, record, '') FROM jobs INDEXED BY failed_tasks "
      "WHERE array_id = ? AND status > 0",
      array);
  std::vector<Indices::Run> runs;
  while (rows.next()) {
    const auto task = static_cast<int>(rows.integer(0));
    if (rows.text(1).empty()) {
      runs.push_back({task, task});
    } else {
      std::ranges::copy(unpacked<JobRecord>(rows.text(1)).array->tasks.runs, std::back_inserter(runs));
    }
  }
  return united(std::move(runs));
}

JobId Store::worst_part(JobId array) {
  auto row = database_.query(
      "SELECT id FROM jobs INDEXED BY failed_tasks WHERE array_id = ? AND status > 0 "
      "ORDER BY status DESC, task LIMIT 1",
      array);
  return row.next() ? row.id(0) : array;
}

void Store::keep_scratch(KeptScratch kept) {
  change(
      "INSERT OR REPLACE INTO kept_scratch (job, family, expires) "
      "SELECT id, coalesce(array_id, id), ? FROM jobs WHERE id = ?",
      kept.expires, kept.job);
}

void Store::forget_scratch(JobId job) {
  change("DELETE FROM kept_scratch WHERE job = ?", job);
}

std::optional<Store::KeptScratch> Store::oldest_scratch() {
  auto row = database_.query("SELECT job, expires FROM kept_scratch ORDER BY expires LIMIT 1");
  if (!row.next()) return std::nullopt;
  return KeptScratch{row.id(0), row.time(1)};
}

}  // namespace gpuq
