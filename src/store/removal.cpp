#include <utility>

#include "store/store.h"

namespace gpuq {

bool Store::is_expendable(JobId family, Time horizon) {
  return !database_
              .query(
                  "SELECT 1 FROM jobs WHERE id = ?1 AND (ended IS NULL OR ended >= ?2) UNION ALL "
                  "SELECT 1 FROM jobs INDEXED BY tasks_by_end WHERE array_id = ?1 AND ended IS NULL "
                  "UNION ALL "
                  "SELECT 1 FROM jobs INDEXED BY tasks_by_end WHERE array_id = ?1 AND ended >= ?2 UNION ALL "
                  "SELECT 1 FROM kept_scratch WHERE family = ?1 UNION ALL "
                  "SELECT 1 FROM prerequisites CROSS JOIN jobs ON id = job "
                  "WHERE family = ?1 AND (ended IS NULL OR ended >= ?2)",
                  family, horizon)
              .next();
}

// The record that bears an array's number goes last, so that whatever remains can be found and run again.
int Store::remove(JobId family, int most) {
  std::vector<JobId> ids;
  for (auto rows =
           database_.query("SELECT id FROM jobs WHERE array_id = ?1 AND id != ?1 LIMIT ?2", family, most);
       rows.next();)
    ids.push_back(rows.id(0));
  if (std::cmp_less(ids.size(), most)) {
    ids.push_back(family);
    change(
        "DELETE FROM pieces WHERE id IN (SELECT piece FROM payloads WHERE family = ?1) AND NOT EXISTS "
        "(SELECT 1 FROM payloads WHERE piece = pieces.id AND family != ?1)",
        family);
    change("DELETE FROM payloads WHERE family = ?", family);
    change("DELETE FROM arrays WHERE family = ?", family);
  }
  for (const auto id : ids) {
    change("DELETE FROM prerequisites WHERE job = ?", id);
    change("DELETE FROM jobs WHERE id = ?", id);
  }
  return static_cast<int>(ids.size());
}

}  // namespace gpuq
