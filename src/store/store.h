#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "job/record.h"
#include "schedule/order/use.h"
#include "store/sqlite.h"

namespace gpuq {

// The queue on disk. Changes gather in one transaction and last only once `commit` has returned.
// Whatever the database refuses is thrown as a StoreError.
class Store {
 public:
  explicit Store(const Path& file);

  void commit();
  void roll_back();

  // Gives the job a number that was never used before.
  JobId add(const JobRecord& job, const Payload& payload, const std::string& request_id);
  JobId add_part(const JobRecord& tasks);  // Of an array, whose payload it shares.
  void update(const JobRecord& job);

  std::optional<JobRecord> find(JobId id);
  std::optional<JobRecord> find_request(const std::string& request_id);
  Payload payload(JobId id);
  std::vector<JobRecord> unfinished();
  std::vector<JobRecord> latest_finished(Time since, std::optional<int> most);
  std::vector<JobRecord> next_finished(Time ended, JobId after, std::optional<int> most);

  UseLedger use_ledger();
  void save_use(const std::string& user, const PastUse& use);

  // By a card's UUID; the machine's own is under the empty one.
  std::map<std::string, Drain> drains();
  void set_drain(const std::string& gpu, const std::optional<Drain>& drain);

  // These two spare decoding the record.
  bool is_array(JobId id);
  bool has_failed(JobId id);

  // At least the records that stand for the tasks meant.
  std::vector<JobRecord> array_parts(const JobRef& meant);
  Indices all_tasks(JobId array);
  Indices failed_tasks(JobId array);

  struct KeptScratch {
    JobId job;
    Time expires;
  };
  void keep_scratch(KeptScratch kept);
  void forget_scratch(JobId job);
  std::optional<KeptScratch> oldest_scratch();

 private:
  template <typename... Values>
  void change(const char* sql, const Values&... values) {
    if (!database_.in_transaction()) database_.query("BEGIN").next();
    database_.query(sql, values...).next();
  }

  Database database_;
};

}  // namespace gpuq
