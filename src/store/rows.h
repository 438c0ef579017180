#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "job/units.h"
#include "store/sqlite.h"

namespace gpuq {

// A place in the order in which jobs ended.
using HistoryPlace = std::pair<Time, JobId>;

// The finished jobs between two places, which are themselves left out.
struct HistorySpan {
  HistoryPlace after{};
  HistoryPlace before{Time::max(), JobId{}};
  bool latest_first = false;
  std::string user{};  // Empty for all.
  std::string name{};  // Likewise. Letter case does not count.
};

// A walk over jobs that leaves their records packed. It costs only as many rows as are taken, and must end
// before the store changes. What it gives lasts until the next row.
class Rows {
 public:
  explicit Rows(Query query) : query_(std::move(query)) {}

  bool next() { return query_.next(); }

  JobId id() const { return query_.id(0); }
  HistoryPlace place() const { return {query_.time(1), id()}; }
  JobId family() const { return query_.id(2); }  // Its array's number, or else its own.
  std::string_view user() const { return query_.text(3); }
  std::string_view name() const { return query_.text(4); }
  std::string_view record() const { return query_.text(5); }

 private:
  Query query_;
};

}  // namespace gpuq
