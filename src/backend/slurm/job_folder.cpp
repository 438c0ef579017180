#include "backend/slurm/job_folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "backend/slurm/stream_options.h"
#include "config/instance.h"
#include "config/settings.h"
#include "job/history.h"
#include "machine/codec.h"
#include "os/json.h"
#include "os/program.h"
#include "syntax/amounts.h"
#include "syntax/text.h"

namespace gpuq::cluster {

// NOLINTNEXTLINE(misc-use-internal-linkage): found by argument-dependent look-up.
GPUQ_JSON_MEMBERS(NodeRun, job, cards, simulated)

namespace {

constexpr int job_folder_format = 1;

// Slurm reads no directive after the first command, so none can hide in a path.
constexpr std::string_view batch_script_pattern = R"(#!/bin/sh
# gpuq's agent runs the job's own script, which is in the folder below.
missing() {{
  echo "gpuq: job $SLURM_JOB_ID: $SLURMD_NODENAME cannot see $1. $2" >&2
  exit 127
}}
gpuq={}
folder={}
[ -x "$gpuq" ] || missing "$gpuq" "Install gpuq on a file system that the nodes share, and submit again."
[ -r "$folder/orders" ] ||
  missing "$folder" "Set slurm.folder in gpuq.toml to a folder that the nodes share, and submit again."
exec "$gpuq" agent "$folder"
)";

void write_shared(const Path& file, Json contents) {
  contents["format"] = job_folder_format;
  const Path draft = file.native() + ".new";
  auto written = os::open_file(draft, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  os::write_all(written.get(), os::encode(std::move(contents)) + '\n');
  // NFS tells of a full disk only now, and the last good file must outlive that.
  if (close(written.release()) != 0 || rename(draft.c_str(), file.c_str()) != 0)
    fail_errno("cannot write {}", file.native());
}

std::optional<Json> read_shared(const Path& file) {
  Json contents;
  try {
    const auto text = os::try_read_file(file);
    if (!text) return std::nullopt;
    contents = os::decode(*text);
  } catch (const std::exception&) {
    return std::nullopt;  // Cut short by a node's crash, or replaced by another host while it was read.
  }
  if (!contents.contains("format")) return std::nullopt;
  if (contents["format"] > job_folder_format)
    fail("{} was written by a newer gpuq. Run that one.", file.native());
  return contents;
}

template <typename Contents>
std::optional<Contents> read_shared_as(const Path& file) {
  const auto contents = read_shared(file);
  try {
    return contents ? std::optional(contents->get<Contents>()) : std::nullopt;
  } catch (const std::exception&) {
    return std::nullopt;  // JSON of another shape is damage too.
  }
}

std::optional<Time> time_written(const Path& path) {
  struct stat facts{};
  if (stat(path.c_str(), &facts) != 0) return std::nullopt;
  return Time(Seconds(facts.st_mtim.tv_sec) + Milliseconds(facts.st_mtim.tv_nsec / 1'000'000));
}

// The owner of a folder above could swap the job's script. They are compared with the new one, and not with
// the user, since a network file system may show everybody's files under another number.
void check_owners_above(const Path& folder) {
  const auto owner_of = [](const Path& path) {
    struct stat facts{};
    if (stat(path.c_str(), &facts) != 0) fail_errno("cannot look at {}", path.native());
    return facts.st_uid;
  };
  for (const auto& above : {folder.parent_path().parent_path(), folder.parent_path()}) {
    if (owner_of(above) != owner_of(folder))
      fail("{} is another user's; set slurm.folder in gpuq.toml to a folder of your own", above.native());
  }
}

JobRecord record_as_submitted(const Submission& submission, const Words& notices) {
  JobRecord job{.user = os::user_name(), .spec = submission.spec, .submitted = current_time()};
  job.submit_host = os::host_name();
  job.notices = notices;
  if (submission.array) job.array = {.tasks = *submission.array, .first_task = submission.array->front()};
  return job;
}

Orders orders_to_stage(Payload payload, const Settings& settings) {
  // So that gpuq's commands in the job find these settings, from whatever folder.
  for (const auto& [name, value] : Instance::from_environment().variables())
    payload.environment[name] = value;
  // Slurm passes on those that the site wants passed on. A login node's would cut a long run short.
  payload.soft_limits.clear();
  return {.payload = std::move(payload),
          .scratch_roots = {settings.scratch.begin(), settings.scratch.end()},
          .kill_wait = settings.kill_wait,
          .sampling = {.interval = settings.sample_interval,
                       .idle = settings.idle,
                       .mail_command = settings.mail_command,
                       .notify_command = settings.notify_command}};
}

Words withheld_from(const Payload& payload) {
  Words names;
  for (const auto& [name, value] : os::current_environment()) {
    if (!payload.environment.contains(name)) names.push_back(name);
  }
  return names;
}

std::optional<int> rounded(std::optional<double> reading) {
  return reading ? std::optional(static_cast<int>(std::lround(*reading))) : std::nullopt;
}

}  // namespace

Words JobFolder::stage(const Submission& submission, const Words& notices, const Settings& settings) const {
  for (const auto& folder : {path_, path_ / "runs"}) os::make_private_folder(folder);
  check_owners_above(path_);
  write_shared(path_ / "job", record_as_submitted(submission, notices));
  auto orders = os::decode(encode_orders(orders_to_stage(submission.payload, settings)));
  orders["scratch_keep"] = settings.scratch_keep;
  orders["withheld"] = withheld_from(submission.payload);
  write_shared(path_ / "orders", std::move(orders));
  os::write_file(batch_script(), fmt::format(batch_script_pattern, shell_quote(os::program_path().native()),
                                             shell_quote(path_.native())));
  auto options = stream_options(submission, path_);
  options.emplace_back("--export=ALL");
  return options;
}

std::optional<JobRecord> JobFolder::submitted() const {
  return read_shared_as<JobRecord>(path_ / "job");
}

std::optional<NodeRun> JobFolder::run(int task) const {
  return read_shared_as<NodeRun>(path_ / "runs" / std::to_string(task));
}

std::optional<NodeRun> JobFolder::expected_run(int task) const {
  if (auto found = run(task)) return found;
  // NFS remembers for up to a minute that a file was missing, unless its folder is opened.
  const os::Fd runs(open((path_ / "runs").c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  return run(task);
}

std::vector<NodeRun> JobFolder::runs() const {
  std::set<int> tasks;
  std::error_code has_none;
  for (const auto& file : std::filesystem::directory_iterator(path_ / "runs", has_none)) {
    if (const auto task = to_integer(file.path().filename().native())) tasks.insert(static_cast<int>(*task));
  }
  std::vector<NodeRun> all;
  for (const int task : tasks) {
    if (auto found = run(task)) all.push_back(std::move(*found));
  }
  return all;
}

std::optional<JobHistory> JobFolder::history(const std::string& token) const {
  const auto text = token.empty() ? std::nullopt : os::try_read_file(history_file(token));
  if (!text || text->empty()) return std::nullopt;
  try {
    return decode_history(*text);
  } catch (const Error& error) {
    fail("cannot read {}: {}", history_file(token).native(), error.what());
  }
}

std::optional<Machine> JobFolder::machine(const std::string& token) const {
  return token.empty() ? std::nullopt : read_shared_as<Machine>(path_ / "machines" / token);
}

std::optional<Time> JobFolder::last_change() const {
  return time_written(path_ / "runs");
}

JobFolder::Staged JobFolder::staged() const {
  const auto contents = read_shared(path_ / "orders");
  auto job = submitted();
  if (!contents || !job)
    fail("the job's files in {} are missing or damaged. Submit it again.", path_.native());
  Staged staged{.orders = decode_orders(os::encode(*contents)),
                .scratch_keep = contents->at("scratch_keep").get<Seconds>(),
                .withheld = contents->at("withheld").get<Words>()};
  staged.orders.job = std::move(*job);
  return staged;
}

void JobFolder::save_run(const NodeRun& run) const {
  write_shared(path_ / "runs" / std::to_string(run.job.array ? run.job.array->tasks.front() : 0), run);
}

void JobFolder::save_machine(const std::string& token, const Machine& machine) const {
  os::make_private_folder(path_ / "machines");
  write_shared(path_ / "machines" / token, machine);
}

std::vector<GpuStatus> card_status(const JobFolder& folder, const NodeRun& run) {
  std::vector<GpuStatus> all(run.cards.size());
  const auto history = folder.history(run.job.token);
  if (!history || history->samples.empty()) return all;
  const auto& seen = history->samples.back().cards;
  for (std::size_t at = 0; at < std::min(all.size(), seen.size()); ++at) {
    all[at] = {.utilisation = rounded(seen[at].utilisation),
               .memory_used = seen[at].memory,
               .temperature = rounded(seen[at].temperature),
               .power = seen[at].power};
  }
  return all;
}

bool expire_job_folders(const Path& parent, Seconds keep,
                        const std::function<std::set<std::string>()>& in_use) {
  const auto stamp = parent / ".last-expiry";
  const auto now = current_time();
  if (keep <= Seconds(0) || time_written(stamp) > now - std::chrono::days(1)) return false;
  os::write_file(stamp, "\n");
  std::vector<Path> old;
  for (const auto& entry : std::filesystem::directory_iterator(parent)) {
    if (JobFolder(entry).last_change().value_or(now) < now - keep) old.push_back(entry);
  }
  if (old.empty()) return false;
  const auto needed = in_use();
  std::erase_if(old, [&](const Path& folder) { return needed.contains(folder.filename()); });
  std::error_code removed_by_another;
  for (const auto& folder : old) std::filesystem::remove_all(folder, removed_by_another);
  return !old.empty();
}

}  // namespace gpuq::cluster
