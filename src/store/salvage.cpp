// Looking for damage in the whole store, and copying what it has left into a new one.

#include <fcntl.h>

#include <algorithm>

#include "job/packed.h"
#include "store/store.h"

namespace gpuq {
namespace {

constexpr int jobs_per_commit = 10'000;

template <typename Action>
bool can_read(const Action& action) {
  try {
    action();
    return true;
  } catch (const Error&) {
    return false;
  }
}

// Without its first page SQLite reads nothing, but every store's is the same, apart from the file's size.
void graft_first_page(const Path& sound, const Path& damaged) {
  constexpr std::size_t size_place = 28;
  auto page = os::read_file(sound);
  page.resize(std::size_t{256} * static_cast<unsigned char>(page.at(16)));
  page.replace(size_place, 4, 4, '\0');
  os::write_all(os::open_file(damaged, O_WRONLY | O_CREAT).get(), page);
}

}  // namespace

void Store::verify() {
  if (auto verdict = database_.query("PRAGMA integrity_check(1)"); verdict.next() && verdict.text(0) != "ok")
    database_.give_up("it fails SQLite's integrity check");
  for (auto rows = database_.query(
           "SELECT record FROM jobs UNION ALL SELECT bytes FROM pieces UNION ALL SELECT tasks FROM arrays");
       rows.next();)
    rows.text(0);
}

Store::Store(const Path& file, Wreck /*tag*/) : tally_(file), database_(file) {
  // With a writable schema, SQLite puts up with a file that has been cut short.
  database_.script(
      "PRAGMA writable_schema = ON; PRAGMA cell_size_check = ON; PRAGMA locking_mode = EXCLUSIVE");
}

Store::Losses Store::salvage(const Path& damaged, const Path& fresh) {
  Store(fresh).commit();
  graft_first_page(fresh, damaged);
  Store wreck(damaged, Wreck{});
  Store store(fresh);

  Losses losses;
  std::int64_t commits = 0;
  auto last_job = wreck.tally_.last_job();
  const bool has_counts = can_read([&] {
    commits = stored_count(wreck.database_, "commits");
    last_job = std::max(last_job, stored_count(wreck.database_, "jobs"));
  });
  losses.changes = !has_counts || commits < wreck.tally_.commits();
  if (last_job == 0) {
    can_read([&] {
      if (auto row = wreck.database_.query("SELECT max(id) FROM jobs"); row.next()) last_job = row.integer(0);
    });
  }
  for (std::int64_t number = 1; number <= last_job; ++number) {
    store.rescue_job(wreck, JobId{number}, losses);
    if (number % jobs_per_commit == 0) store.commit();
  }
  store.change("DELETE FROM sqlite_sequence WHERE name = 'jobs'");
  store.change("INSERT INTO sqlite_sequence (name, seq) VALUES ('jobs', ?)", last_job);
  store.rescue_the_rest(wreck, losses);
  store.commit();
  return losses;
}

// Only reading is forgiven: a full disk must not pass for more damage.
void Store::rescue_job(Store& wreck, JobId id, Losses& losses) {
  std::optional<JobRecord> job;
  can_read([&] { job = wreck.find(id); });
  const auto family = job ? ref_of(*job).id : id;
  Payload script;
  Indices tasks;
  // An array's other records need these even if its first is lost.
  if (family == id && can_read([&] { script = wreck.payload(id); })) add_payload(id, script);
  if (family == id && can_read([&] { tasks = wreck.all_tasks(id); }) && !tasks.empty())
    change("INSERT INTO arrays (family, tasks) VALUES (?, ?)", id, Blob{pack(tasks)});
  if (!job || job->id != id) return losses.records.push_back(id);

  if (!database_.query("SELECT 1 FROM payloads WHERE family = ?", family).next()) {
    job->spec.rerun = Rerun::Never;
    job->spec.continuation.reset();
    if (!job->outcome) losses.scripts.push_back(id);
  }
  update(*job);
}

void Store::rescue_the_rest(Store& wreck, Losses& losses) {
  UseLedger ledger;
  std::map<std::string, Drain> all_drains;
  std::vector<KeptScratch> kept;
  losses.use = !can_read([&] { ledger = wreck.use_ledger(); });
  losses.drains = !can_read([&] { all_drains = wreck.drains(); });
  losses.scratch = !can_read([&] {
    for (auto rows = wreck.database_.query("SELECT job, expires FROM kept_scratch"); rows.next();)
      kept.push_back({rows.id(0), rows.time(1)});
  });
  for (const auto& [user, use] : ledger) save_use(user, use);
  for (const auto& [gpu, drain] : all_drains) set_drain(gpu, drain);
  for (const auto folder : kept) keep_scratch(folder);
}

}  // namespace gpuq
