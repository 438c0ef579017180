#include "md/run_watch.h"

#include <algorithm>
#include <list>
#include <map>
#include <set>
#include <utility>

#include "md/accounts.h"
#include "md/command.h"
#include "md/engine_processes.h"
#include "md/followed_file.h"
#include "md/pace.h"

namespace gpuq::md {
namespace {

constexpr std::size_t max_followed_files = 512;

std::string absolute_name(const Path& folder, const std::string& name) {
  std::error_code unknown;
  return std::filesystem::weakly_canonical(folder / name, unknown);
}

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::count(names, name) == 0) names.push_back(name);
}

// With -noappend, each start of mdrun has a log of its own: md.part0002.log for md.log.
std::vector<Path> parts_written_since(const Path& log, Time since) {
  const auto start = log.stem().native() + ".part";
  std::vector<Path> parts;
  std::error_code unknown;
  for (std::filesystem::directory_iterator each(log.parent_path(), unknown), end; each != end;
       each.increment(unknown)) {
    const auto& file = each->path();
    if (!file.filename().native().starts_with(start) || file.extension() != log.extension()) continue;
    const auto written = each->last_write_time(unknown);
    if (!unknown && std::chrono::file_clock::to_sys(written) >= since) parts.push_back(file);
  }
  return parts;
}

}  // namespace

class RunWatch::State {
  // An invocation that was seen running.
  struct Sighting {
    Invocation invocation{};
    Run run{};  // All but the log.
    int first_look = 0;
    std::vector<std::string> logs{};
    std::vector<std::string> screens{};
    std::string status_file{};
    std::optional<RunLog> status{};
  };

  enum class Role { Log, Screen, Status, NoLog };

  struct Source {
    FollowedFile file;
    Role role = Role::Log;
    bool always = false;  // Read even while no process that was seen writes it.
    int last_used = 0;
    int generation = 0;  // Differs for each time that the file is written anew.
    int recorded = 0;    // How many of its present runs have had an entry.
    int writers = 0;
  };

  struct Entry {
    int generation = 0;
    int serial = 0;
    std::optional<Time> began{};
    bool latest = true;  // In its file.
    Account account{};
    Pace pace{};
    std::shared_ptr<const Sighting> owner{};
  };

 public:
  explicit State(const WatchedJob& job) : started_(job.began), has_predecessor_(job.output_size_before > 0) {
    for (const auto& [output, size_before] :
         {std::pair(job.output, job.output_size_before), {job.errors, job.errors_size_before}}) {
      if (output.empty()) continue;
      if (auto* source = follow(absolute_name(job.folder, output), Role::Screen)) {
        source->always = true;
        source->file.pass_over(size_before);
      }
    }
    for (const auto& invocation : invocations_in(job.script, job.folder)) {
      if (sources_.size() < max_runs) expect(invocation);
    }
  }

  void look(const std::vector<os::Process>& processes, Time now) {
    ++look_;
    now_ = now;
    for (auto& [path, source] : sources_) source.writers = 0;
    for (auto& sighting : sightings_) sighting->run.running = false;
    for (auto& invocation : engines_.among(processes)) sight(std::move(invocation), processes);
    read_sources();
    // Those that have gone choose first, or a successor would take their logs.
    for (const bool running : {false, true}) {
      for (const auto& sighting : sightings_) {
        if (sighting->run.running == running) claim(sighting);
      }
    }
    forget();
  }

  void expect_log(const Path& file) {
    if (auto* source = follow(absolute_name({}, file), Role::Log)) source->always = true;
  }

  std::vector<Run> runs() const {
    std::vector<Account> accounts;
    for (const auto& entry : entries_) accounts.push_back(account_of(entry));
    for (const auto& sighting : sightings_) {
      if (std::ranges::count(entries_, sighting, &Entry::owner) > 0) continue;
      accounts.push_back({.run = sighting->run, .first_look = sighting->first_look, .last_look = look_});
    }
    auto runs = reconcile(std::move(accounts));
    if (runs.size() > max_runs) runs.erase(runs.begin(), runs.end() - max_runs);
    return runs;
  }

 private:
  // Null if there are too many.
  Source* follow(const std::string& path, Role role) {
    auto found = sources_.find(path);
    if (found == sources_.end()) {
      if (sources_.size() >= max_followed_files) return nullptr;
      found =
          sources_.emplace(path, Source{.file = {path, started_}, .role = role, .generation = ++generations_})
              .first;
    }
    found->second.last_used = look_;
    return &found->second;
  }

  // A run may be too short to be seen, but its log will be there.
  void expect(const Invocation& invocation) {
    const auto name = log_names(invocation.engine, invocation.command).log;
    if (name.empty() || name.find_first_of("$`") != std::string::npos) return;
    if (!has_flag(invocation.command, {"-noappend"})) return expect_log(invocation.folder / name);
    if (logs_in_parts_.size() < max_runs) logs_in_parts_.insert(absolute_name(invocation.folder, name));
  }

  void expect_parts() {
    for (const auto& log : logs_in_parts_) {
      for (const auto& part : parts_written_since(log, started_)) expect_log(part);
    }
  }

  void sight(Invocation invocation, const std::vector<os::Process>& processes) {
    auto known = std::ranges::find_if(sightings_, [&](const auto& each) {
      const auto& before = each->invocation;
      return before.command == invocation.command &&
             std::ranges::find_first_of(before.processes, invocation.processes) != before.processes.end();
    });
    if (known == sightings_.end()) known = sightings_.insert(known, first_sight(invocation));
    auto& sighting = **known;
    sighting.run.running = true;
    sighting.run.last_seen = now_;
    sighting.run.processes = std::max(sighting.run.processes, static_cast<int>(invocation.processes.size()));
    sighting.invocation = std::move(invocation);

    // Open files give away what no flag names: a reporter's table, each replica's log, `log` in LAMMPS's
    // input.
    if (is_due(look_ - sighting.first_look)) {
      sighting.screens = screen_files(sighting.invocation.processes.front().pid, processes);
      for (const auto& process : sighting.invocation.processes) {
        for (const auto& file : files_written(process.pid)) {
          if (file != sighting.status_file && sighting.logs.size() < max_followed_files / 2)
            add_once(sighting.logs, file);
        }
      }
    }
    for (const auto& path : sighting.screens) {
      if (auto* source = follow(path, Role::Screen)) ++source->writers;
    }
    for (const auto& path : sighting.logs) follow(path, Role::Log);
    if (sighting.status_file.empty()) return;
    if (auto* source = follow(sighting.status_file, Role::Status)) ++source->writers;
  }

  std::shared_ptr<Sighting> first_sight(const Invocation& invocation) const {
    auto sighting = std::make_shared<Sighting>(Sighting{
        .run = {.log = {.engine = invocation.engine, .folder = invocation.folder},
                .first_seen = now_,
                .visible_devices = invocation.visible_devices},
        .first_look = look_,
    });
    const auto names = log_names(invocation.engine, invocation.command);
    if (!names.log.empty()) sighting->logs.push_back(absolute_name(invocation.folder, names.log));
    if (!names.status.empty()) sighting->status_file = absolute_name(invocation.folder, names.status);
    return sighting;
  }

  // Screens go first, since they can name further logs.
  void read_sources() {
    for (const auto role : {Role::Screen, Role::Log, Role::Status}) {
      if (role == Role::Log) expect_parts();
      for (auto& [path, source] : sources_) {
        if (source.role == role && (source.always || source.last_used >= look_ - 1)) read(path, source);
      }
    }
  }

  void read(const std::string& path, Source& source) {
    const auto change = source.file.catch_up();
    if (change == FollowedFile::Change::None) return;
    const auto runs = source.file.runs();
    if (source.role == Role::Status) return read_status(path, source, runs);
    if (change == FollowedFile::Change::Replaced) {
      source.generation = ++generations_;
      source.recorded = 0;
    }
    if (source.role == Role::Log && !source.always && runs.empty() && source.file.size() > mebibyte / 4) {
      source.role = Role::NoLog;  // A trajectory, most likely.
    }
    for (auto& entry : entries_) {
      if (entry.account.run.log.file == path) entry.latest = false;
    }
    for (const auto& run : runs) record(source, run, &run == &runs.back());
    if (!runs.empty()) source.recorded = runs.back().serial + 1;
  }

  // Runs that share a folder may share its status file too, and then it tells of neither.
  void read_status(const std::string& path, const Source& source, const std::vector<ScannedRun>& runs) {
    for (const auto& sighting : sightings_) {
      if (sighting->status_file != path || !sighting->run.running) continue;
      if (source.writers > 1) sighting->status.reset();
      if (source.writers == 1 && !runs.empty() && sighting->first_look < look_)
        sighting->status = runs.back().log;
    }
  }

  // A log's clock has whole seconds, and a segment can start in the same one as the last segment's run did.
  // That run was then brief, and was over before this job could see it.
  bool is_from_before(const ScannedRun& run, bool was_seen) const {
    if (!run.began) return false;
    const auto first_second = std::chrono::floor<Seconds>(started_);
    if (*run.began != first_second) return *run.began < first_second;
    return has_predecessor_ && !was_seen && run.log.wall_seconds.value_or(0) < 1;
  }

  void record(const Source& source, const ScannedRun& run, bool latest) {
    const bool on_screen = source.role == Role::Screen;
    // A replica's status file, found among its open files.
    if (!on_screen && run.log.engine == amber_log.engine && run.log.version.empty()) return;
    auto entry = std::ranges::find_if(entries_, [&](const Entry& each) {
      if (each.serial != run.serial || each.account.run.log.file != run.log.file) return false;
      // An appended part can be read again before it has said when it began.
      return each.generation == source.generation ||
             (each.began ? each.began == run.began : !on_screen && run.serial > 0);
    });
    // A log that is appended to begins with the parts that earlier jobs ran.
    if (!on_screen && !latest && is_from_before(run, entry != entries_.end())) {
      if (entry != entries_.end()) entries_.erase(entry);
      return;
    }
    if (entry == entries_.end()) {
      if (run.serial < source.recorded) return;  // It has been forgotten.
      entry = entries_.insert(
          entry,
          {.account = {.on_screen = on_screen, .first_look = look_, .written = source.file.modified()}});
    }
    entry->generation = source.generation;
    entry->serial = run.serial;
    entry->began = run.began;
    entry->latest = latest;
    entry->account.moved = run.moved;
    update(*entry, run.log, source);
  }

  void update(Entry& entry, const RunLog& log, const Source& source) {
    auto& run = entry.account.run;
    if (log == run.log) return;
    entry.account.last_look = look_;
    entry.account.interleaved = entry.account.interleaved || source.writers > 1;
    if (log.minimisation != run.log.minimisation) entry.pace = {};
    if (log.step && log.step != run.log.step) {
      run.steps_per_second = entry.pace.add(*log.step, source.file.modified());
      run.step_reached = std::min(source.file.modified(), now_);
    }
    if (entry.account.on_screen && log.command != run.log.command) {
      for (const auto& invocation : invocations_in(log.command, log.folder)) expect(invocation);
    }
    // A restart cuts the last lines off the part before it.
    const auto speed = log.ns_per_day ? log.ns_per_day : run.log.ns_per_day;
    run.log = log;
    run.log.ns_per_day = speed;
  }

  // A program owns the run that it is writing: in each of its logs, or if it has none, on its screen.
  void claim(const std::shared_ptr<Sighting>& sighting) {
    const auto is_its = [&](const Entry& entry, const std::vector<std::string>& files) {
      const auto& log = entry.account.run.log;
      return !entry.owner && log.engine == sighting->invocation.engine &&
             std::ranges::count(files, log.file) > 0;
    };
    const auto owns = [&](bool on_screen) {
      return std::ranges::any_of(entries_, [&](const Entry& each) {
        return each.owner == sighting && each.account.on_screen == on_screen;
      });
    };
    const bool running = sighting->run.running;
    if (!running && (owns(false) || owns(true) || sighting->run.last_seen != previous_)) return;
    for (auto& entry : entries_) {
      if (!entry.account.on_screen && entry.latest && is_its(entry, sighting->logs)) entry.owner = sighting;
    }
    for (auto& entry : entries_) {
      if (!entry.account.on_screen) continue;
      if (owns(false) && entry.owner == sighting) entry.owner.reset();
      const bool open = entry.account.run.log.ending == Ending::Incomplete;
      const bool in_its_time = (open && entry.latest) || entry.account.last_look > sighting->first_look;
      if (in_its_time && !entry.account.interleaved && is_its(entry, sighting->screens) && !owns(false) &&
          (running || !owns(true))) {
        entry.owner = sighting;
      }
    }
  }

  static Account account_of(const Entry& entry) {
    auto account = entry.account;
    if (!entry.owner) return account;
    account.owner = entry.owner->invocation.processes.front().pid;
    auto& run = account.run;
    const auto& seen = entry.owner->run;
    run.running = seen.running && entry.latest && run.log.ending == Ending::Incomplete;
    run.first_seen = seen.first_seen;
    run.last_seen = seen.last_seen;
    run.processes = seen.processes;
    run.visible_devices = seen.visible_devices;
    if (entry.owner->status) supplement(run.log, *entry.owner->status);
    return account;
  }

  void forget() {
    // One that never wrote a log is worth a row only if it lasted.
    std::erase_if(sightings_, [&](const auto& each) {
      return !each->run.running && (std::ranges::count(entries_, each, &Entry::owner) > 0 ||
                                    *each->run.last_seen - *each->run.first_seen < Seconds(10));
    });
    while (sightings_.size() > max_runs && !sightings_.front()->run.running) sightings_.pop_front();
    while (entries_.size() > 3 * max_runs) entries_.pop_front();
    if (sources_.size() > max_followed_files / 2) {
      std::erase_if(sources_, [&](const auto& each) {
        const auto& source = each.second;
        return source.last_used < look_ - 1 && !(source.always && source.role == Role::Screen);
      });
    }
    previous_ = now_;
  }

  Time started_;
  bool has_predecessor_;  // Its output goes on from an earlier segment's or job's.
  Time now_;
  Time previous_;  // The time of the look before.
  int look_ = 0;
  int generations_ = 0;
  EngineProcesses engines_;
  std::map<std::string, Source> sources_;
  std::set<std::string> logs_in_parts_;
  std::list<std::shared_ptr<Sighting>> sightings_;
  std::list<Entry> entries_;
};

RunWatch::RunWatch(const WatchedJob& job) : state_(std::make_unique<State>(job)) {}
RunWatch::RunWatch(RunWatch&& other) noexcept = default;
RunWatch& RunWatch::operator=(RunWatch&& other) noexcept = default;
RunWatch::~RunWatch() = default;

void RunWatch::look(const std::vector<os::Process>& processes, Time now) {
  state_->look(processes, now);
}

void RunWatch::expect_log(const Path& file) {
  state_->expect_log(file);
}

void RunWatch::finish() {
  state_->look({}, current_time());
}

std::vector<Run> RunWatch::runs() const {
  return state_->runs();
}

}  // namespace gpuq::md
