#pragma once

#include <string>
#include <vector>

#include "job/record.h"
#include "syntax/table.h"

namespace gpuq::cli {

// What `gpuq jobs` prints, in the order of the jobs' numbers. It keeps only its cells: a long queue's records
// would take several times the memory, and the time to get it.
class JobsTable {
 public:
  JobsTable();

  void add(const JobRecord& job);

  // A job that ends while it is being listed comes twice.
  void keep_latest_of_each();

  std::string text();

 private:
  struct Place {
    JobId job;
    int row;

    auto operator<=>(const Place&) const = default;
  };

  void put_in_order();

  Time now_ = current_time();
  CellGrid table_;
  std::vector<Place> rows_;
  std::vector<bool> is_shown_;  // By column.
};

}  // namespace gpuq::cli
