#include "store/tally.h"

#include <fcntl.h>
#include <unistd.h>

#include <sstream>
#include <tuple>

namespace gpuq {
namespace {

constexpr int tally_format = 1;

}  // namespace

// One that is missing or unreadable tells nothing, and the next commit replaces it.
Tally::Tally(const Path& database) : database_(database) {
  std::istringstream text(os::try_read_file(file_beside(database)).value_or(""));
  int format = 0;
  if (text >> format >> commits_ >> last_job_ && format == tally_format && text.get() == '\n') {
    std::getline(text, damage_);
  } else {
    commits_ = last_job_ = 0;
  }
}

bool Tally::database_is_gone() const {
  return commits_ > 0 && (!exists(database_) || is_empty(database_));
}

std::string Tally::damage() const {
  return database_is_gone() ? "it is missing or empty" : damage_;
}

const Path& Tally::database_file() const {
  if (database_is_gone()) throw StoreDamage(database_, damage());
  return database_;
}

void Tally::check(Database& database) {
  if (!damage_.empty()) database.give_up(damage_);
  const auto stored = stored_count(database, "commits");
  if (stored < commits_)
    database.give_up(fmt::format("it has lost the last {} of its {} changes", commits_ - stored, commits_));
  commits_ = stored;
}

void Tally::commit(Database& database) {
  database.require_sound();
  if (!database.in_transaction()) return;
  try {
    count_and_commit(database);
  } catch (const StoreError&) {
    // If only the sync failed, the changes are whole in the log, and a restart would bring back what was
    // refused. An empty commit takes their place.
    if (database.in_transaction()) database.script("ROLLBACK");
    database.script("BEGIN");
    count_and_commit(database);
    throw;
  }
}

// SQLite's own table of counters, whose page a new job changes anyway.
void Tally::count_and_commit(Database& database) {
  database.query("REPLACE INTO sqlite_sequence (rowid, name, seq) VALUES (0, 'commits', ?)", commits_ + 1)
      .next();
  const auto last_job = stored_count(database, "jobs");
  database.query("COMMIT").next();
  ++commits_;
  last_job_ = last_job;
  save();
}

void Tally::note_damage(const std::string& cause) {
  if (!damage_.empty()) return;
  damage_ = cause;
  save();
}

// In place, which a full disk allows. It may fail, since it may lag.
void Tally::save() {
  if (!file_) file_ = os::Fd(open(file_beside(database_).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  const auto text = fmt::format("{} {} {}\n{}\n", tally_format, commits_, last_job_, damage_);
  std::ignore = pwrite(file_.get(), text.data(), text.size(), 0);
}

std::int64_t stored_count(Database& database, std::string_view name) {
  auto row = database.query("SELECT seq FROM sqlite_sequence WHERE name = ?", name);
  return row.next() ? row.integer(0) : 0;
}

}  // namespace gpuq
