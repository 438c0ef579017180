#include "store/sqlite.h"

#include <sqlite3.h>

namespace gpuq {
namespace {

void check_status(int status, sqlite3* connection) {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
  throw StoreError(
      fmt::format("{}: {}", sqlite3_db_filename(connection, "main"), sqlite3_errmsg(connection)));
}

void check_status(int status, sqlite3_stmt* statement) {
  check_status(status, sqlite3_db_handle(statement));
}

}  // namespace

void Query::Reset::operator()(sqlite3_stmt* statement) const {
  sqlite3_reset(statement);
  sqlite3_clear_bindings(statement);
}

void Query::bind(int place, std::int64_t value) {
  check_status(sqlite3_bind_int64(statement_.get(), place, value), statement_.get());
}

void Query::bind(int place, std::string_view value) {
  check_status(
      sqlite3_bind_text64(statement_.get(), place, value.data(), value.size(), SQLITE_TRANSIENT, SQLITE_UTF8),
      statement_.get());
}

void Query::bind(int place, Blob value) {
  const char* bytes = value.bytes.empty() ? "" : value.bytes.data();  // A null pointer would mean NULL.
  check_status(sqlite3_bind_blob64(statement_.get(), place, bytes, value.bytes.size(), SQLITE_TRANSIENT),
               statement_.get());
}

bool Query::next() {
  const int status = sqlite3_step(statement_.get());
  check_status(status, statement_.get());
  return status == SQLITE_ROW;
}

std::int64_t Query::integer(int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

std::string_view Query::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

void Database::Close::operator()(sqlite3* connection) const {
  sqlite3_close(connection);
}

void Database::Close::operator()(sqlite3_stmt* statement) const {
  sqlite3_finalize(statement);
}

Database::Database(const Path& file) {
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(
      file.c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(opened);
  if (status != SQLITE_OK) throw StoreError(fmt::format("{}: {}", file.native(), sqlite3_errstr(status)));
}

void Database::script(const char* sql) {
  check_status(sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr), connection_.get());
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
  if (const auto found = statements_.find(sql); found != statements_.end()) return found->second.get();
  sqlite3_stmt* statement = nullptr;
  check_status(sqlite3_prepare_v3(connection_.get(), sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, nullptr),
               connection_.get());
  statements_[sql].reset(statement);
  return statement;
}

}  // namespace gpuq
