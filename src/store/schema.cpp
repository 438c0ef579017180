#include "store/schema.h"

#include <array>

namespace gpuq {
namespace {

// Step N takes format N to format N + 1. A released step never changes.
constexpr std::array migrations{
    R"(
      CREATE TABLE jobs (
        id         INTEGER PRIMARY KEY AUTOINCREMENT,  -- It goes on rising when old jobs are removed.
        request_id TEXT UNIQUE,    -- Chosen by the client, so that a retry finds the first attempt.
        user       TEXT NOT NULL,
        name       TEXT NOT NULL COLLATE NOCASE,
        ended      INTEGER,        -- Milliseconds since 1970; NULL until the job has finished.
        status     INTEGER,        -- Its exit status, which is 0 only if it completed; likewise.
        array_id   INTEGER,
        task       INTEGER,        -- NULL unless the record stands for exactly one task.
        record     BLOB NOT NULL   -- A packed JobRecord.
      );
      -- Each index is partial, so that a commit writes only those that concern its jobs.
      CREATE INDEX unfinished_jobs ON jobs (id) WHERE ended IS NULL;
      CREATE INDEX jobs_by_end ON jobs (ended) WHERE ended IS NOT NULL;
      CREATE INDEX jobs_by_user ON jobs (user, ended) WHERE ended IS NOT NULL;
      CREATE INDEX jobs_by_name ON jobs (name, ended) WHERE ended IS NOT NULL;
      CREATE INDEX jobs_by_task ON jobs (array_id, task) WHERE array_id IS NOT NULL;
      CREATE INDEX tasks_by_end ON jobs (array_id, ended) WHERE array_id IS NOT NULL;
      CREATE INDEX failed_tasks ON jobs (array_id, task, status) WHERE array_id IS NOT NULL AND status > 0;

      -- A `family` is an array's number, or that of a job outside any array.
      CREATE TABLE arrays (
        family INTEGER PRIMARY KEY REFERENCES jobs,
        tasks  BLOB NOT NULL       -- Packed Indices.
      );
      CREATE TABLE prerequisites (
        job    INTEGER REFERENCES jobs,
        family INTEGER REFERENCES jobs,
        PRIMARY KEY (job, family)
      ) WITHOUT ROWID;
      CREATE INDEX prerequisites_by_family ON prerequisites (family);

      -- A loop of submissions repeats most of a payload, so each distinct piece is stored once.
      CREATE TABLE pieces (
        id    INTEGER PRIMARY KEY,
        hash  INTEGER NOT NULL,
        bytes BLOB NOT NULL        -- Some members of a packed Payload.
      );
      CREATE INDEX pieces_by_hash ON pieces (hash);
      CREATE TABLE payloads (
        family INTEGER REFERENCES jobs,
        piece  INTEGER REFERENCES pieces,
        PRIMARY KEY (family, piece)
      ) WITHOUT ROWID;
      CREATE INDEX payloads_by_piece ON payloads (piece);

      CREATE TABLE kept_scratch (
        job     INTEGER PRIMARY KEY REFERENCES jobs,
        family  INTEGER NOT NULL REFERENCES jobs,
        expires INTEGER NOT NULL
      );
      CREATE INDEX kept_scratch_by_family ON kept_scratch (family);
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

void prepare_schema(Database& database, const Path& file, Tally& tally) {
  // With an exclusive lock the write-ahead log needs no shared memory, which a network file system lacks.
  database.script("PRAGMA locking_mode = EXCLUSIVE");
  const auto format = stored_format(database);
  if (format == 0 && tally.commits() > 0) database.give_up("it has no jobs");
  if (format > migrations.size()) {
    database.leave_files_alone();
    fail("{} was written by a newer gpuq (format {}; this one knows {}). Run the newer one.", file.native(),
         format, migrations.size());
  }
  if (format > 0) tally.check(database);
  database.script("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
  for (auto step = format; step < migrations.size(); ++step) {
    database.script(
        fmt::format("BEGIN; {} PRAGMA user_version = {}; COMMIT", migrations.at(step), step + 1).c_str());
  }
}

}  // namespace gpuq
