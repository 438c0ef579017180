#include "daemon/repair.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "daemon/tenancy.h"
#include "daemon/transitions.h"
#include "job/queue_rules.h"
#include "os/account.h"
#include "os/durable_file.h"
#include "os/environment.h"
#include "os/socket.h"
#include "store/store.h"
#include "supervisor/attempt.h"
#include "syntax/amounts.h"

namespace gpuq::daemon {
namespace {

using JobIds = std::vector<JobId>;

std::array<Path, 3> files_of_store(const Path& database) {
  return {database.native() + "-wal", database, Tally::file_beside(database)};
}

bool store_is_sound(const Path& database) {
  try {
    Store(database).verify();
    return true;
  } catch (const StoreDamage&) {
    return false;
  }
}

// An attempt knows its job's number, cards and owner, which is enough to see it to its end. One with no
// socket has come out of a backup, and has nothing left to see to.
std::optional<JobRecord> record_from(const Attempt& attempt, const StartMark& mark, bool is_shared) {
  struct stat socket{};
  if (lstat(attempt.control_socket().c_str(), &socket) != 0) return std::nullopt;
  const auto name = os::look_up_account(socket.st_uid, socket.st_gid).name;
  JobRecord job{.id = mark.job,
                .user = name.empty() ? std::to_string(socket.st_uid) : name,
                .host = os::host_name(),
                .spec = {.name = "recovered",
                         .dialect = "gpuq",
                         .queue = default_queue_name,
                         .folder = "/",
                         .output = {"/dev/null"},
                         .request = {.gpus = static_cast<int>(mark.allocation.gpus.size()),
                                     .card_parts = mark.allocation.card_parts},
                         .rerun = Rerun::Never},
                .submitted = current_time()};
  if (is_shared) job.owner = {socket.st_uid, socket.st_gid};
  return job;
}

// Gives the store back each run that it has forgotten, so that its cards stay taken.
void adopt_attempts(const Instance& instance, Store& store, JobIds& lost) {
  os::make_private_folder(instance.attempts());
  for (const auto& folder : std::filesystem::directory_iterator(instance.attempts())) {
    const Attempt attempt(folder);
    const auto mark = folder.is_directory() ? attempt.start_mark() : std::nullopt;
    if (!mark || mark->job == JobId{}) continue;
    const auto name = folder.path().filename().native();
    const auto token = name.substr(name.find('-') + 1);
    auto job = store.find(mark->job);
    if (!job) job = record_from(attempt, *mark, instance.is_shared);
    if (!job || job->token == token || std::ranges::count(job->earlier_runs, token, &EarlierRun::token) > 0)
      continue;
    // The task that starts under an array's own number is its last.
    if (job->array) job->array->tasks = Indices::of({job->array->tasks.back()});
    job->state = JobState::Running;
    job->outcome.reset();
    job->requeue_as.reset();
    job->started = std::chrono::floor<Milliseconds>(
        std::chrono::file_clock::to_sys(last_write_time(folder.path() / "started")));
    job->submitted = std::min(job->submitted, *job->started);
    job->allocation = mark->allocation;
    job->token = token;
    job->boot_id = mark->boot_id;
    store.update(*job);
    std::erase(lost, job->id);
  }
}

// Of the jobs that have not begun, cancels those that cannot run, and may hold the rest.
JobIds stop_waiting_jobs(const Instance& instance, Store& store, JobIds& without_script, bool hold) {
  JobIds unfinished;
  for (auto rows = store.unfinished(); rows.next();) unfinished.push_back(rows.id());
  JobIds held;
  for (const auto id : unfinished) {
    auto job = store.find(id).value();
    if (job.state == JobState::Running) {
      const Attempt attempt(instance.attempt(id, job.token));
      // The start mark is not synced, so after a reboot its absence tells nothing.
      if (os::connect_to(attempt.control_socket()) || attempt.has_started() || job.boot_id != os::boot_id()) {
        std::erase(without_script, id);
        continue;
      }
      end_attempt(job, {}, current_time());
    }
    if (!job.outcome && std::ranges::binary_search(without_script, id)) {
      apply(JobAction::Cancel, job, current_time());
      job.outcome->cause = "its script was lost when the database was damaged";
    } else if (hold && job.state == JobState::Waiting) {
      apply(JobAction::Hold, job, current_time());
      held.push_back(id);
    }
    store.update(job);
  }
  return held;
}

std::string line_about(const JobIds& jobs, std::string_view what) {
  std::vector<int> numbers(jobs.size());
  std::ranges::transform(jobs, numbers.begin(), [](JobId id) { return static_cast<int>(id); });
  return jobs.empty() ? "" : fmt::format("{}: {}\n", what, format_ranges(numbers));
}

std::string account_of(const Store::Losses& losses, const JobIds& held) {
  auto text = line_about(losses.records, "Jobs with no record left") +
              line_about(losses.scripts, "Jobs cancelled, since their scripts are lost") +
              line_about(held, "Jobs held");
  if (losses.changes) text += "The latest changes are lost, so a held job may have run or been cancelled.\n";
  if (!losses.records.empty() && !held.empty())
    text += "A dependency on a job with no record counts as met.\n";
  if (losses.drains) text += "Drains are lost; `gpuq drain` sets them again.\n";
  if (losses.use) text += "The users' recent GPU time is lost.\n";
  if (losses.scratch) text += "Scratch folders that were kept will not be removed.\n";
  if (!held.empty()) text += "Look at the held jobs, then `gpuq release` or `gpuq cancel` them.\n";
  return text.empty() ? "Nothing was lost.\n" : text;
}

std::string rebuild_store(const Instance& instance, const Path& copy, const Path& fresh) {
  auto losses = Store::salvage(copy, fresh);
  Store store(fresh);
  adopt_attempts(instance, store, losses.records);
  const bool in_doubt = losses.changes || losses.drains || !losses.records.empty();
  const auto held = stop_waiting_jobs(instance, store, losses.scripts, in_doubt);
  store.commit();
  return account_of(losses, held);
}

Path keep_damaged_files(const Instance& instance) {
  Path folder;
  for (int number = 1; folder.empty() || exists(folder); ++number)
    folder = instance.state / fmt::format("damaged-{}", number);
  os::make_private_folder(folder);
  for (const auto& file : files_of_store(instance.database())) {
    if (!exists(file)) continue;
    std::error_code has_no_links;
    create_hard_link(file, folder / file.filename(), has_no_links);
    if (has_no_links) copy_file(file, folder / file.filename());
  }
  return folder;
}

}  // namespace

std::string repair_store(const Instance& instance) {
  const Tenancy tenancy(instance);
  const auto database = instance.database();
  if (store_is_sound(database)) return fmt::format("{} is sound; nothing was changed.\n", database.native());

  // SQLite works on a copy, since it may change a file that it only reads.
  const auto bench = instance.state / "repair";
  remove_all(bench);
  os::make_private_folder(bench);
  for (const auto& file : files_of_store(database)) {
    if (exists(file)) copy_file(file, bench / file.filename());
  }
  const auto fresh = bench / "new.db";
  const auto account = rebuild_store(instance, bench / database.filename(), fresh);

  // The old tally goes last, and until then no daemon will start.
  const auto kept = keep_damaged_files(instance);
  os::write_durably(kept / "account", account, 0600);
  const auto [log, file, tally] = files_of_store(database);
  remove(log);
  rename(fresh, file);
  rename(Tally::file_beside(fresh), tally);
  remove_all(bench);
  return fmt::format("The database has been rebuilt. The damaged one is kept in {}.\n{}", kept.native(),
                     account);
}

std::string known_damage(const Instance& instance) {
  const auto damage = Tally(instance.database()).damage();
  return damage.empty() ? "" : StoreDamage(instance.database(), damage).what();
}

}  // namespace gpuq::daemon
