#include "store/store.h"

namespace gpuq {
namespace {

// With its index named, a walk that could not use it is an error instead of a scan of the whole table.
std::string select_rows(std::string_view index, std::string_view rest) {
  return fmt::format(
      "SELECT id, ended, coalesce(array_id, id), user, name, record FROM jobs INDEXED BY {} WHERE {}", index,
      rest);
}

}  // namespace

Rows Store::unfinished(JobId after) {
  return Rows(
      database_.query(select_rows("unfinished_jobs", "ended IS NULL AND id > ? ORDER BY id").c_str(), after));
}

Rows Store::finished(const HistorySpan& span) {
  const char* index = "jobs_by_end";
  if (!span.user.empty()) index = "jobs_by_user";
  if (!span.name.empty()) index = "jobs_by_name";
  const auto rest = fmt::format(
      "{0} AND {1} AND ended BETWEEN ?3 AND ?5 AND (ended > ?3 OR id > ?4) AND (ended < ?5 OR id < ?6) "
      "ORDER BY ended {2}, id {2}",
      span.user.empty() ? "true" : "user = ?1", span.name.empty() ? "true" : "name = ?2",
      span.latest_first ? "DESC" : "ASC");
  return Rows(database_.query(select_rows(index, rest).c_str(), span.user, span.name, span.after.first,
                              span.after.second, span.before.first, span.before.second));
}

}  // namespace gpuq
