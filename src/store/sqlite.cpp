#include "store/sqlite.h"

#include <sqlite3.h>

#include <cerrno>

#include "store/seal.h"

namespace gpuq {

StoreDamage::StoreDamage(const Path& file, std::string_view cause)
    : StoreError(fmt::format("{} is damaged ({}). It is left as it is, and running jobs carry on. "
                             "`gpuq daemon repair` keeps it, and makes a new one from what can be read.",
                             file.native(), cause)) {}

void Query::Reset::operator()(sqlite3_stmt* statement) const {
  sqlite3_reset(statement);
  sqlite3_clear_bindings(statement);
}

void Query::bind(int place, std::int64_t value) {
  database_->check(sqlite3_bind_int64(statement_.get(), place, value));
}

void Query::bind(int place, std::string_view value) {
  database_->check(sqlite3_bind_text64(statement_.get(), place, value.data(), value.size(), SQLITE_TRANSIENT,
                                       SQLITE_UTF8));
}

void Query::bind(int place, Blob value) {
  const auto bytes = sealed(value.bytes);
  database_->check(
      sqlite3_bind_blob64(statement_.get(), place, bytes.data(), bytes.size(), SQLITE_TRANSIENT));
}

bool Query::next() {
  errno = 0;
  const int status = sqlite3_step(statement_.get());
  database_->check(status);
  return status == SQLITE_ROW;
}

std::int64_t Query::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

std::string_view Query::text(int column) const {
  const bool is_blob = sqlite3_column_type(statement_.get(), column) == SQLITE_BLOB;
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  const std::string_view stored(bytes, sqlite3_column_bytes(statement_.get(), column));
  if (!is_blob) return stored;
  if (const auto packed = unsealed(stored)) return *packed;
  database_->give_up("a job's record or script fails its checksum");
}

void Database::Close::operator()(sqlite3* connection) const {
  sqlite3_close(connection);
}

void Database::Close::operator()(sqlite3_stmt* statement) const {
  sqlite3_finalize(statement);
}

Database::Database(const Path& file, std::function<void(const std::string&)> on_damage)
    : file_(file), on_damage_(std::move(on_damage)) {
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(
      file.c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(opened);
  if (status != SQLITE_OK) throw StoreError(fmt::format("{}: {}", file.native(), sqlite3_errstr(status)));
}

void Database::script(const char* sql) {
  require_sound();
  errno = 0;
  check(sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr));
}

void Database::check(int status) {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
  // SQLite reports a failed read as damage, but a file server may well answer the next one.
  if (status == SQLITE_CORRUPT && errno == EIO)
    throw StoreError(fmt::format("{}: {}", file_.native(), sqlite3_errstr(SQLITE_IOERR)));
  if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB) give_up(sqlite3_errstr(status));
  if (sqlite3_extended_errcode(connection_.get()) == SQLITE_IOERR_SHORT_READ)
    give_up("it has been cut short");
  throw StoreError(fmt::format("{}: {}", file_.native(), sqlite3_errmsg(connection_.get())));
}

void Database::give_up(const std::string& damage) {
  leave_files_alone();
  if (on_damage_) on_damage_(damage_ = damage);
  throw StoreDamage(file_, damage);
}

void Database::require_sound() const {
  if (!damage_.empty()) throw StoreDamage(file_, damage_);
}

void Database::leave_files_alone() {
  sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
}

bool Database::in_transaction() const {
  return sqlite3_get_autocommit(connection_.get()) == 0;
}

std::int64_t Database::last_id() const {
  return sqlite3_last_insert_rowid(connection_.get());
}

std::int64_t Database::steps() const {
  std::int64_t count = 0;
  for (const auto& [sql, statement] : statements_)
    count += sqlite3_stmt_status(statement.get(), SQLITE_STMTSTATUS_VM_STEP, 0);
  return count;
}

sqlite3_stmt* Database::prepared(const char* sql) {
  require_sound();
  if (const auto found = statements_.find(sql); found != statements_.end()) return found->second.get();
  sqlite3_stmt* statement = nullptr;
  errno = 0;
  check(sqlite3_prepare_v3(connection_.get(), sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, nullptr));
  statements_[sql].reset(statement);
  return statement;
}

}  // namespace gpuq
