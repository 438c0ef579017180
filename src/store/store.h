#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "job/record.h"
#include "schedule/order/use.h"
#include "store/rows.h"
#include "store/tally.h"

namespace gpuq {

// The queue on disk. Changes gather in one transaction and last only once `commit` has returned.
// Whatever the database refuses is thrown as a StoreError. After a StoreDamage every call throws that again,
// and so does opening the file.
class Store {
 public:
  explicit Store(const Path& file);

  void commit();
  void roll_back();

  // Gives the job a number that was never used before. That is also its array's, if it is one.
  JobId add(JobRecord job, const Payload& payload, const std::string& request_id);
  JobId add_part(JobRecord tasks);  // Of an array, whose payload it shares.
  void update(const JobRecord& job);

  std::optional<JobRecord> find(JobId id);
  std::optional<JobRecord> find_request(const std::string& request_id);
  Payload payload(JobId id);
  std::string packed_payload(JobId id);

  // In the order of their numbers, and of their ends.
  Rows unfinished(JobId after = {});
  Rows finished(const HistorySpan& span);

  UseLedger use_ledger();
  void save_use(const std::string& user, const PastUse& use);

  // By a card's UUID; the machine's own is under the empty one.
  std::map<std::string, Drain> drains();
  void set_drain(const std::string& gpu, const std::optional<Drain>& drain);

  // These two spare unpacking the record.
  bool is_array(JobId id);
  bool has_failed(JobId id);

  // At least the records that stand for the tasks meant.
  std::vector<JobId> array_parts(const JobRef& meant);
  Indices all_tasks(JobId array);
  Indices failed_tasks(JobId array);
  JobId worst_part(JobId array);  // By exit status.

  // Whether a job, or a whole array, had ended by `horizon`, with no scratch kept, as had whatever depends on
  // it.
  bool is_expendable(JobId family, Time horizon);
  // Removes up to `most` of its records, and with the last its payload. Gives their number.
  int remove(JobId family, int most);

  struct KeptScratch {
    JobId job;
    Time expires;
  };
  void keep_scratch(KeptScratch kept);
  void forget_scratch(JobId job);
  std::optional<KeptScratch> oldest_scratch();

  std::int64_t steps() const { return database_.steps(); }

  // Reads everything, to find damage that has not been met yet.
  void verify();

  struct Losses {
    std::vector<JobId> records;
    std::vector<JobId> scripts;  // Of unfinished jobs.
    bool changes = false;        // The latest commits, perhaps.
    bool drains = false;
    bool use = false;
    bool scratch = false;
  };
  // Makes a new store of all that can be read in a copy of a damaged one, which it changes.
  static Losses salvage(const Path& damaged, const Path& fresh);

 private:
  struct Wreck {};
  Store(const Path& file, Wreck tag);
  void rescue_job(Store& wreck, JobId id, Losses& losses);
  void rescue_the_rest(Store& wreck, Losses& losses);

  template <typename... Values>
  void change(const char* sql, const Values&... values) {
    if (!database_.in_transaction()) database_.query("BEGIN").next();
    database_.query(sql, values...).next();
  }

  JobId next_id();
  void write(const JobRecord& job, std::optional<std::string_view> request_id);
  void add_payload(JobId family, const Payload& payload);
  std::int64_t share_piece(const std::string& bytes);

  Tally tally_;
  Database database_;
};

}  // namespace gpuq
