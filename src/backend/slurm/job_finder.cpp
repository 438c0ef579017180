#include "backend/slurm/job_finder.h"

#include <algorithm>
#include <functional>
#include <set>
#include <tuple>

#include "backend/slurm/sacct.h"
#include "backend/slurm/squeue.h"
#include "os/environment.h"
#include "syntax/terminal.h"

namespace gpuq::cluster {
namespace {

// Between a node's clock and the file server's.
constexpr std::chrono::minutes clock_slack{1};

// Where the latest few jobs are looked for. A large site's whole past takes minutes to search, or is refused.
constexpr std::chrono::days recent_accounts{6};

// Each job, and each task of an array, is taken from the first source that has it.
class Covered {
 public:
  bool has_plain(JobId id) const { return plain_.contains(id); }

  // Cuts the record down to what is new. False if nothing is.
  bool claim(JobRecord& job) {
    if (!job.array) return !tasks_.contains(job.id) && plain_.insert(job.id).second;
    if (has_plain(job.array->id)) return false;
    auto& known = tasks_[job.array->id];
    auto tasks = job.array->tasks.numbers();
    std::erase_if(tasks, [&](int task) { return !known.insert(task).second; });
    job.array->tasks = Indices::of(tasks);
    return !tasks.empty();
  }

 private:
  std::set<JobId> plain_;
  std::map<JobId, std::set<int>> tasks_;
};

void keep_meant(const std::vector<JobRef>& named, std::vector<JobRecord>& jobs) {
  std::multimap<JobId, const JobRef*> by_id;
  for (const auto& meant : named) by_id.emplace(meant.id, &meant);
  std::vector<JobRecord> kept;
  for (auto& job : jobs) {
    bool whole = false;
    auto unnamed = job.array ? job.array->tasks : Indices{};
    for (const auto id : {job.id, ref_of(job).id}) {
      for (auto [at, end] = by_id.equal_range(id); at != end; ++at) {
        const auto& meant = *at->second;
        if (!is_meant(job, meant)) continue;
        whole |= !meant.tasks;
        if (meant.tasks) unnamed = unnamed - *meant.tasks;
      }
    }
    if (!whole && job.array) job.array->tasks = job.array->tasks - unnamed;
    if (whole || (job.array && !job.array->tasks.empty())) kept.push_back(std::move(job));
  }
  jobs = std::move(kept);
}

std::pair<Time, JobId> place_in_history(const JobRecord& job) {
  return {job.outcome ? job.outcome->ended : Time::max(), job.id};
}

void keep_latest_finished(int most, std::vector<JobRecord>& jobs) {
  std::vector<std::pair<Time, JobId>> places;
  for (const auto& job : jobs) {
    if (job.outcome) places.push_back(place_in_history(job));
  }
  if (std::ssize(places) <= most) return;
  std::ranges::sort(places, std::greater());
  std::erase_if(jobs, [&](const JobRecord& job) { return place_in_history(job) <= places[most]; });
}

std::vector<JobRecord> page_of(const std::vector<JobRecord>& history, const JobQuery& query) {
  const std::pair after{*query.finished_since, *query.page_after};
  const auto first = std::ranges::upper_bound(history, after, {}, place_in_history);
  const auto finished = std::ranges::find(first, history.end(), false,
                                          [](const JobRecord& job) { return job.outcome.has_value(); }) -
                        first;
  const bool is_full = query.most_finished && finished >= *query.most_finished;
  return {first, is_full ? first + *query.most_finished : history.end()};
}

// Leaves only the span of time, and the folders, that can hold the finished jobs asked for.
void narrow_to_recent(const OwnJobs& own, const std::set<JobId>& listed, JobQuery& query,
                      std::vector<JobId>& own_ids) {
  std::map<JobId, Time> changed;
  std::vector<Time> ends;
  for (const auto id : own_ids) {
    changed[id] = own.folder_of(id).last_change().value_or(Time{});
    if (!listed.contains(id)) ends.push_back(changed[id] - clock_slack);
  }
  std::ranges::sort(ends, std::greater());
  if (const auto most = query.most_finished; most > 0 && std::ssize(ends) >= most)
    query.finished_since = std::max(*query.finished_since, ends[*most - 1]);
  std::erase_if(own_ids, [&](JobId id) { return changed[id] + clock_slack < query.finished_since; });
  if (query.most_finished)
    query.finished_since = std::max(*query.finished_since, current_time() - recent_accounts);
}

}  // namespace

JobFinder::JobFinder(const Commands& slurm, const OwnJobs& own, const SlurmSettings& settings)
    : slurm_(slurm), own_(own), settings_(settings), user_(os::user_name()) {}

std::vector<JobRecord> JobFinder::find(const JobQuery& query) {
  if (query.jobs.empty() && query.finished_since && query.page_after) {
    // Slurm's commands have no pages, so the first call fetches them all.
    if (query.page_after == JobId{}) {
      auto whole = query;
      whole.most_finished.reset();
      paged_ = gather(whole);
      std::ranges::sort(paged_, {}, place_in_history);
    }
    return page_of(paged_, query);
  }
  auto jobs = gather(query);
  if (query.jobs.empty() && query.most_finished) keep_latest_finished(*query.most_finished, jobs);
  if (!std::ranges::is_sorted(jobs, {}, &JobRecord::id)) std::ranges::sort(jobs, {}, &JobRecord::id);
  return jobs;
}

std::optional<JobFolder> JobFinder::folder_of(JobId record) {
  if (!folders_.contains(record)) find({.jobs = {record}});
  const auto found = folders_.find(record);
  return found == folders_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<JobRecord> JobFinder::gather(JobQuery query) {
  const bool by_name = !query.jobs.empty();
  // Before Slurm is asked: a job that had its link by then, and that Slurm does not list, is surely over.
  std::vector<JobId> own_ids;
  for (const auto& meant : query.jobs) {
    if (own_.folder_of(meant.id).last_change()) own_ids.push_back(meant.id);
  }
  if (!by_name && query.finished_since && (query.only_user.empty() || query.only_user == user_))
    own_ids = own_.ids();

  auto jobs = from_controller(query);
  if (by_name || query.finished_since) add_forgotten(query, std::move(own_ids), jobs);
  if (by_name) {
    keep_meant(query.jobs, jobs);
  } else {
    std::erase_if(jobs, [&](const JobRecord& job) {
      return job.outcome && job.outcome->ended < query.finished_since.value_or(Time::max());
    });
  }
  if (!query.overview) add_held_cards(slurm_, jobs);
  return jobs;
}

std::vector<JobRecord> JobFinder::from_controller(const JobQuery& query) {
  auto [jobs, tags] = queued_jobs(slurm_, query);
  for (std::size_t at = 0; at < jobs.size(); ++at) {
    auto& job = jobs[at];
    // Waiting jobs can be so many that reading their folders would take far longer than asking Slurm.
    if (job.started || job.outcome || !query.overview) complete(job, tags[at].request);
    name_queue(job, tags[at].queue);
  }
  drop_emptied_arrays(jobs);
  return std::move(jobs);
}

std::vector<JobRecord> JobFinder::from_accounts(const JobQuery& query) {
  try {
    auto jobs = accounted_jobs(slurm_, query);
    drop_emptied_arrays(jobs);
    return jobs;
  } catch (const Error& error) {
    if (!std::exchange(told_of_accounts_, true))
      tell("gpuq", "notice", fmt::format("finished jobs may be missing. {}", error.what()));
    return {};
  }
}

void JobFinder::add_forgotten(JobQuery query, std::vector<JobId> own_ids, std::vector<JobRecord>& jobs) {
  Covered covered;
  std::set<JobId> listed;
  for (auto& job : jobs) {
    covered.claim(job);
    listed.insert(job.id);
  }
  std::erase_if(own_ids, [&](JobId id) { return covered.has_plain(id); });
  const std::set<JobId> own(own_ids.begin(), own_ids.end());

  const bool by_name = !query.jobs.empty();
  if (by_name) {
    // The accounts are slow to ask. While Slurm has one of our arrays, its folder has the rest.
    std::erase_if(query.jobs, [&](const JobRef& meant) {
      return covered.has_plain(meant.id) || (listed.contains(meant.id) && own.contains(meant.id));
    });
  } else {
    narrow_to_recent(own_, listed, query, own_ids);
  }

  if (!by_name || !query.jobs.empty()) {
    for (auto& job : from_accounts(query)) {
      if (!covered.claim(job)) continue;
      complete(job, "");
      jobs.push_back(std::move(job));
    }
  }
  for (const auto id : own_ids) {
    if (covered.has_plain(id)) continue;
    const auto folder = own_.folder_of(id);
    for (auto& job : past_jobs_in(folder, id)) {
      if (!covered.claim(job)) continue;
      folders_.insert_or_assign(job.id, folder);
      jobs.push_back(std::move(job));
    }
  }
}

// Once an array's last waiting tasks are cancelled by name, Slurm lists a plain job in their place.
void JobFinder::drop_emptied_arrays(std::vector<JobRecord>& jobs) const {
  std::set<JobId> arrays;
  for (const auto& job : jobs) {
    if (job.array) arrays.insert(job.array->id);
  }
  std::erase_if(jobs, [&](const JobRecord& job) {
    if (job.array || job.started || job.state != JobState::Cancelled) return false;
    const auto submitted = job.user == user_ ? own_.folder_of(job.id).submitted() : std::nullopt;
    return arrays.contains(job.id) || (submitted && submitted->array);
  });
}

// Without a request's name the link must do: the accounts keep no comments, and a site may overwrite them.
void JobFinder::complete(JobRecord& job, const std::string& request) {
  if (job.user != user_) return;
  const auto folder = request.empty() ? own_.folder_of(ref_of(job).id) : own_.folder_of(request);
  if (last_submitted_.first != folder.path()) last_submitted_ = {folder.path(), folder.submitted()};
  const auto& submitted = last_submitted_.second;
  // The link may be to an earlier job of the same number.
  if (!submitted || (request.empty() && submitted->spec.name != job.spec.name &&
                     abs(submitted->submitted - job.submitted) > clock_slack))
    return;
  complete_from(folder, *submitted, job);
  name_queue(job, submitted->spec.queue);
  folders_.insert_or_assign(job.id, folder);
}

// A job keeps the name by which its queue was asked for.
void JobFinder::name_queue(JobRecord& job, const std::string& asked) const {
  const auto known = settings_.queues.find(asked);
  if (known != settings_.queues.end() && known->second == job.spec.queue) job.spec.queue = asked;
}

}  // namespace gpuq::cluster
