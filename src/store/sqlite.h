#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "job/units.h"
#include "os/error.h"
#include "os/file.h"

struct sqlite3;
struct sqlite3_stmt;

namespace gpuq {

class StoreError : public Error {
 public:
  using Error::Error;
};

// The database cannot be trusted, and trying again will not help.
class StoreDamage : public StoreError {
 public:
  StoreDamage(const Path& file, std::string_view cause);
};

// A packed value. It is stored with a seal, which is checked and taken off when it is read.
struct Blob {
  std::string_view bytes;
};

class Database;

// One run of a prepared statement.
class Query {
 public:
  Query(Database& database, sqlite3_stmt* statement) : database_(&database), statement_(statement) {}
  void bind(int place, std::int64_t value);
  void bind(int place, std::string_view value);
  void bind(int place, Blob value);
  void bind(int place, JobId value) { bind(place, format_as(value)); }
  void bind(int place, Time value) { bind(place, value.time_since_epoch().count()); }
  template <typename Value>
  void bind(int place, const std::optional<Value>& value) {
    if (value) bind(place, *value);  // NULL otherwise.
  }

  // Moves to the next row. False when there is none.
  bool next();
  std::int64_t integer(int column) const;
  std::string_view text(int column) const;  // Or a blob's bytes. It lasts until the next row.
  JobId id(int column) const { return JobId{integer(column)}; }
  Time time(int column) const { return Time(Milliseconds(integer(column))); }

 private:
  struct Reset {
    void operator()(sqlite3_stmt* statement) const;
  };
  Database* database_;
  std::unique_ptr<sqlite3_stmt, Reset> statement_;
};

class Database {
 public:
  // With `on_damage`, the first sign of damage is told to it, and ends all use of the database.
  explicit Database(const Path& file, std::function<void(const std::string& cause)> on_damage = {});
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database() = default;

  // Runs any number of statements that take no values.
  void script(const char* sql);

  template <typename... Values>
  Query query(const char* sql, const Values&... values) {
    Query result(*this, prepared(sql));
    [[maybe_unused]] int place = 0;
    (result.bind(++place, values), ...);
    return result;
  }

  // Throws what one of SQLite's result codes calls for, if anything.
  void check(int status);

  [[noreturn]] void give_up(const std::string& damage);
  void require_sound() const;

  // Closing it will not move its log into it.
  void leave_files_alone();

  bool in_transaction() const;
  std::int64_t last_id() const;

  // How many instructions its prepared statements have run: their cost, whatever else the machine is doing.
  std::int64_t steps() const;

 private:
  struct Close {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };
  sqlite3_stmt* prepared(const char* sql);

  Path file_;
  std::function<void(const std::string&)> on_damage_;
  std::string damage_;
  std::unique_ptr<sqlite3, Close> connection_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, Close>, std::less<>> statements_;
};

}  // namespace gpuq
