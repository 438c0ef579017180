#include "store/schema.h"

#include <array>

namespace gpuq {
namespace {

// Step N takes format N to format N + 1. A released step never changes.
constexpr std::array migrations{
    R"(
      CREATE TABLE jobs (
        id         INTEGER PRIMARY KEY AUTOINCREMENT,
        request_id TEXT UNIQUE,    -- Chosen by the client, so that a retry finds the first attempt.
        ended      INTEGER,        -- Milliseconds since 1970; NULL until the job has finished.
        failed     INTEGER,        -- 1 once it has finished in any way but by completing.
        array_id   INTEGER,
        task       INTEGER,        -- NULL unless the record stands for exactly one task.
        record     TEXT NOT NULL   -- A JobRecord.
      );
      CREATE INDEX jobs_by_task ON jobs (array_id, task) WHERE array_id IS NOT NULL;
      CREATE INDEX failed_tasks ON jobs (array_id) WHERE array_id IS NOT NULL AND failed;
      CREATE INDEX jobs_by_end ON jobs (ended);
      CREATE TABLE payloads (
        job     INTEGER PRIMARY KEY REFERENCES jobs,
        payload TEXT NOT NULL
      );
      CREATE TABLE kept_scratch (
        job     INTEGER PRIMARY KEY REFERENCES jobs,
        expires INTEGER NOT NULL
      );
      CREATE INDEX kept_scratch_by_expiry ON kept_scratch (expires);
      CREATE TABLE gpu_use (
        user             TEXT PRIMARY KEY,
        gpu_microseconds INTEGER NOT NULL,  -- Of the runs that have ended, faded up to `as_of`.
        as_of            INTEGER NOT NULL
      ) WITHOUT ROWID;
      CREATE TABLE drains (
        gpu    TEXT PRIMARY KEY,  -- A UUID; empty for the machine.
        reason TEXT NOT NULL,
        user   TEXT NOT NULL,
        since  INTEGER NOT NULL
      ) WITHOUT ROWID;
    )",
};

std::size_t stored_format(Database& database) {
  auto version = database.query("PRAGMA user_version");
  version.next();
  return version.integer(0);
}

}  // namespace

void prepare_schema(Database& database, const Path& file) {
  // With an exclusive lock the write-ahead log needs no shared memory, which a network file system lacks.
  database.script("PRAGMA locking_mode = EXCLUSIVE");
  const auto format = stored_format(database);
  if (format > migrations.size()) {
    fail("{} was written by a newer gpuq (format {}; this one knows {}). Run the newer one.", file.native(),
         format, migrations.size());
  }
  database.script("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
  for (auto step = format; step < migrations.size(); ++step) {
    database.script(
        fmt::format("BEGIN; {} PRAGMA user_version = {}; COMMIT", migrations.at(step), step + 1).c_str());
  }
}

}  // namespace gpuq
