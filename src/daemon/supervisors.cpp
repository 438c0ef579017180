#include "daemon/supervisors.h"

#include <sys/stat.h>
#include <unistd.h>

#include <set>

#include "daemon/log.h"
#include "job/segments.h"
#include "os/plain_file.h"
#include "os/socket.h"
#include "sample/history_files.h"
#include "supervisor/believable.h"
#include "supervisor/instructions.h"
#include "supervisor/owner.h"

namespace gpuq::daemon {
namespace {

constexpr Seconds inquiry_interval{5};
constexpr Milliseconds tidying_delay{20};
constexpr std::size_t most_spent_kept = 500;
constexpr std::size_t most_removed_in_a_turn = 8;

void remove_attempt(const Path& folder) {
  std::error_code left_for_the_next_start;
  std::filesystem::remove_all(folder, left_for_the_next_start);
}

void let_owner_call(const Attempt& attempt, const Owner& owner) {
  if (lchown(attempt.control_socket().c_str(), owner.uid, owner.gid) != 0 ||
      chmod(attempt.folder().c_str(), 0711) != 0)
    fail_errno("cannot open {} to its job", attempt.control_socket().native());
}

}  // namespace

Supervisors::Supervisors(const Instance& instance, Queue& queue, const Settings& settings)
    : instance_(instance), queue_(queue), settings_(settings) {
  os::make_private_folder(instance_.attempts());
  std::set<Path> current;
  for (const auto& [id, job] : queue_.running()) {
    current.insert(contacts_.emplace(id, Contact{attempt_of(job)}).first->second.attempt.folder());
  }
  for (const auto& entry : std::filesystem::directory_iterator(instance_.attempts())) {
    if (entry.is_directory() && !current.contains(entry) && !os::connect_to(Attempt(entry).control_socket()))
      remove_attempt(entry);
  }
}

void Supervisors::launch(const Launch& launch) {
  has_just_launched_ = true;
  const auto& job = queue_.running().at(launch.job);
  // A repair could not tell which of a job's two folders is the later.
  if (const auto last = spent_.extract(job.id)) remove_attempt(last.mapped());
  if (const auto last = contacts_.extract(job.id)) remove_attempt(last.mapped().attempt.folder());
  auto& contact = contacts_
                      .emplace(job.id, Contact{.attempt = attempt_of(job),
                                               .launched_here = true,
                                               .instructed = standing_instructions(job)})
                      .first->second;
  try {
    spawn({.job = job,
           .visible_devices = launch.visible_devices,
           .scratch_roots = {settings_.scratch.begin(), settings_.scratch.end()},
           .bind = settings_.bind,
           .fences = launch.fences,
           .sampling = sampling_of(job, launch)},
          launch.leases, contact);
  } catch (const Error& error) {
    contact.result = {.obstacle = error.what()};
  }
}

void Supervisors::Contact::tell(std::string_view instructions) {
  has_been_told = true;
  os::send_some(control, instructions);
}

void Supervisors::follow_queue() {
  nursery_.dismiss_veterans();
  for (auto entry = contacts_.begin(); entry != contacts_.end();) {
    auto& [id, contact] = *entry;
    const auto job = queue_.running().find(id);
    if (job == queue_.running().end()) {
      spent_.emplace(id, contact.attempt.folder());
      entry = contacts_.erase(entry);
      continue;
    }
    const auto instructions = standing_instructions(job->second);
    if (contact.control && std::exchange(contact.instructed, instructions) != instructions)
      contact.tell(instructions);
    ++entry;
  }
  tidy();
}

// Removing a folder may wait for the disk, so it is put off while jobs keep starting.
void Supervisors::tidy() {
  const auto now = os::SteadyClock::now();
  if (std::exchange(has_just_launched_, false)) tidy_at_ = now + tidying_delay;
  if (now >= tidy_at_) remove_spent_attempts(most_removed_in_a_turn);
  if (spent_.size() > most_spent_kept) remove_spent_attempts(spent_.size() - most_spent_kept);
}

void Supervisors::remove_spent_attempts(std::size_t most) {
  for (; most > 0 && !spent_.empty(); --most) remove_attempt(spent_.extract(spent_.begin()).mapped());
}

std::map<JobId, AttemptResult> Supervisors::results() {
  std::map<JobId, AttemptResult> over;
  for (auto& [id, contact] : contacts_) {
    if (!contact.control && !contact.result && os::SteadyClock::now() >= contact.next_inquiry) {
      try {
        inquire(queue_.running().at(id), contact);
      } catch (const std::exception& error) {
        log(fmt::format("job {} keeps its cards for now: {}", label_of(queue_.running().at(id)),
                        error.what()));
        contact.next_inquiry = os::SteadyClock::now() + inquiry_interval;
      }
    }
    if (contact.result) over.emplace(id, *contact.result);
  }
  return over;
}

void Supervisors::signal(JobId running_job, JobSignal signal) {
  contacts_.at(running_job).tell(signal_instruction(signal));
}

void Supervisors::complete_record(JobRecord& running_job) const {
  const auto& attempt = contacts_.at(running_job.id).attempt;
  const auto mark = attempt.start_mark().value_or(StartMark{});
  running_job.scratch.clear();
  for (const auto& folder : mark.scratch) running_job.scratch.push_back(folder.path);
  const os::ActingAs owner(bare_account(running_job));
  for (const auto& step : job_side_of(running_job).steps()) running_job.steps.push_back(step.record);
}

std::optional<JobSummary> Supervisors::summary(JobId running_job) const {
  const auto& job = queue_.running().at(running_job);
  const os::ActingAs owner(bare_account(job));
  return believable_summary(job_side_of(job), job);
}

std::string Supervisors::history(const JobRecord& job, const std::string& token) const {
  const os::ActingAs owner(bare_account(job));
  return os::read_plain_file(home_of(job).history(job.id, token), 4 * sample::history_size_limit)
      .value_or("");
}

void Supervisors::watch(os::Poller& poller) {
  for (auto& entry : contacts_) {
    auto& contact = entry.second;
    if (!contact.control) continue;
    // A supervisor says nothing, so there is something to read only when it has hung up.
    poller.on_readable(contact.control.get(), [this, &contact] {
      auto connection = std::move(contact.control);
      if (contact.launched_here && !contact.has_been_told) nursery_.note_veteran(std::move(connection));
    });
  }
}

std::optional<os::Instant> Supervisors::next_news() const {
  std::optional<os::Instant> next;
  if (!spent_.empty()) next = tidy_at_;
  for (const auto& [id, contact] : contacts_) {
    if (contact.control) continue;
    next = std::min(next.value_or(os::Instant::max()), contact.result ? os::Instant{} : contact.next_inquiry);
  }
  return next;
}

Attempt Supervisors::attempt_of(const JobRecord& job) const {
  return Attempt(instance_.attempt(job.id, job.token));
}

Instance Supervisors::home_of(const JobRecord& job) const {
  return job.owner ? instance_.part_of(job.owner->uid) : instance_;
}

Attempt Supervisors::job_side_of(const JobRecord& job) const {
  return Attempt(home_of(job).attempt(job.id, job.token));
}

SamplingOrders Supervisors::sampling_of(const JobRecord& job, const Launch& launch) const {
  return {.history_file = home_of(job).history(job.id, job.token),
          .probe_socket = launch.machine_has_real_cards ? home_of(job).shared_probe() : Path(),
          .interval = settings_.sample_interval,
          .history_keep = settings_.history_keep,
          .idle = settings_.idle,
          .mail_command = settings_.mail_command,
          .notify_command = settings_.notify_command};
}

// The order matters: once nobody listens, the folder can no longer change.
void Supervisors::inquire(const JobRecord& job, Contact& contact) {
  const auto& attempt = contact.attempt;
  contact.instructed.clear();
  contact.control = os::connect_to(attempt.control_socket());
  if (contact.control) return;
  contact.result = attempt.result();
  if (contact.result) return;

  if (!attempt.has_started() && job.boot_id == os::boot_id()) {
    contact.result = {.obstacle =
                          contact.launched_here ? "a supervisor ended before it could start its job" : ""};
    return;
  }
  // Heirs that keep dying are replaced slowly.
  if (std::exchange(contact.inherited, true))
    contact.next_inquiry = os::SteadyClock::now() + inquiry_interval;
  log(fmt::format("job {} has lost its supervisor; another will end what is left of it", label_of(job)));
  spawn({.job = job, .inherit = true}, {}, contact);
}

void Supervisors::spawn(Orders orders, const std::vector<os::Fd>& leases, Contact& contact) {
  orders.attempt_folder = job_side_of(orders.job).folder();
  orders.control_folder = contact.attempt.folder();
  orders.owner_folder = home_of(orders.job).state;
  orders.stages_folder = home_of(orders.job).state / "stages" / first_token(orders.job);
  orders.kill_wait = settings_.kill_wait;

  const auto packed =
      pack_orders(orders, orders.inherit ? "" : queue_.store().packed_payload(ref_of(orders.job).id));

  // The socket listens before the supervisor exists, so there is no moment at which a live one looks dead.
  os::make_private_folder(contact.attempt.folder());
  const auto listener = os::listen_at(contact.attempt.control_socket());
  auto control = os::connect_to(contact.attempt.control_socket());
  if (orders.job.owner) let_owner_call(contact.attempt, *orders.job.owner);
  nursery_.start_supervisor(packed, listener, leases);
  contact.control = std::move(control);
}

}  // namespace gpuq::daemon
