#pragma once

#include <cstdint>
#include <string>

#include "store/sqlite.h"

namespace gpuq {

// A small file beside the database that says how far it had come, and whether it was found damaged. SQLite
// takes an emptied file for a new one, and a damaged log for a shorter one, so without this jobs could vanish
// or run again unnoticed. It is written after each commit and never synced, so it may lag, but never leads.
class Tally {
 public:
  explicit Tally(const Path& database);

  static Path file_beside(Path database) { return database.replace_extension("tally"); }

  std::int64_t commits() const { return commits_; }
  std::int64_t last_job() const { return last_job_; }

  // As far as one can tell without opening the database. Empty if there is none.
  std::string damage() const;

  // The database's path, unless it is missing or empty and should not be. SQLite would delete its log then.
  const Path& database_file() const;

  // Fails if the database was found damaged before, or has fallen behind.
  void check(Database& database);

  // Ends the transaction, if there is one.
  void commit(Database& database);

  void note_damage(const std::string& cause);

 private:
  bool database_is_gone() const;
  void count_and_commit(Database& database);
  void save();

  Path database_;
  os::Fd file_;
  std::int64_t commits_ = 0;
  std::int64_t last_job_ = 0;
  std::string damage_;
};

// The database's own "commits", or its last number for "jobs".
std::int64_t stored_count(Database& database, std::string_view name);

}  // namespace gpuq
