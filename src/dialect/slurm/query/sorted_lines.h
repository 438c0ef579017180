#pragma once

#include <map>
#include <string>
#include <vector>

#include "job/job_ref.h"

namespace gpuq::slurm::query {

// What squeue prints. It keeps only the lines: a long queue's records would take ten times the memory, and
// the time to get it.
class SortedLines {
 public:
  // The lines that follow are those of the record with this id, in place of any that it had.
  void begin_record(JobId record);

  void add(std::string sort_key, std::string text);

  // Lines with equal keys keep their order.
  std::vector<std::string_view> in_order() const;

 private:
  struct Line {
    JobId record;
    std::string key;
    std::string text;
  };

  std::vector<Line> lines_;
  JobId record_{};
  JobId highest_{};
  std::map<JobId, std::size_t> fresh_from_;  // For the records that may have come before.
};

}  // namespace gpuq::slurm::query
