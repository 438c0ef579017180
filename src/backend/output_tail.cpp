#include "backend/output_tail.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <thread>

#include "backend/ownership.h"
#include "config/instance.h"
#include "os/account.h"
#include "supervisor/output_keeper.h"
#include "syntax/text.h"

namespace gpuq {
namespace {

constexpr Milliseconds follow_interval{200};

// As after `| head`, which a quiet job might not reveal for days.
bool reader_has_gone() {
  pollfd output{.fd = STDOUT_FILENO, .events = 0, .revents = 0};
  return poll(&output, 1, 0) > 0;
}

// The owner chose the path, so root follows it with only the owner's rights.
std::optional<os::Account> reader_of(const JobRecord& job) {
  if (is_own(job) || geteuid() != 0) return std::nullopt;
  return os::look_up_account(job.owner->uid, job.owner->gid);
}

std::string printable_lines(std::string_view text) {
  std::string safe;
  for (const auto line : split(text, '\n')) safe += printable(line) + '\n';
  safe.pop_back();
  return safe;
}

// On a thread, so that the output flows while the back end waits.
std::future<JobRecord> await_in_background(const JobRef& id) {
  std::packaged_task<JobRecord()> task([id] { return open_backend()->wait(id); });
  auto end = task.get_future();
  std::thread(std::move(task)).detach();
  return end;
}

}  // namespace

void OutputTail::skip_earlier_output(const JobRecord& job) {
  const auto home = Instance::from_environment().part_of(job.owner.value_or(Owner{}).uid);
  const os::ActingAs reader(reader_of(job));
  file_ = open_kept_stream(Attempt(home.attempt(job.id, job.token)), job, of_errors_);
}

// A task's file may be named after the id that it gets when it starts.
void OutputTail::catch_up(const JobRecord& job) {
  path_ = output_path(of_errors_ ? job.spec.errors.value_or(job.spec.output) : job.spec.output, job);
  if (!file_) {
    const os::ActingAs reader(reader_of(job));
    if (std::filesystem::is_regular_file(path_)) file_ = os::open_file(path_, O_RDONLY);
  }
  struct stat facts{};
  if (!file_ || fstat(file_.get(), &facts) != 0) return;
  const bool truncated = facts.st_size < lseek(file_.get(), 0, SEEK_CUR);
  if (truncated) lseek(file_.get(), 0, SEEK_SET);
  const bool could_deceive = !is_own(job) && isatty(STDOUT_FILENO) != 0;
  for (std::string more; os::read_some(file_.get(), more); more.clear())
    os::write_all(STDOUT_FILENO, could_deceive ? printable_lines(more) : more);
}

bool OutputTail::is_missing(const JobRecord& job) const {
  const os::ActingAs reader(reader_of(job));
  const bool about_to_appear =
      !job.outcome && !std::filesystem::exists(path_) && time_run(job, current_time()) < Seconds(1);
  return !file_ && !about_to_appear;
}

// Until the job starts, a file of that name would be an earlier run's.
JobRecord follow_output(Backend& backend, JobRecord job, OutputTail& tail) {
  auto end = await_in_background(ref_of(job));
  while (end.wait_for(follow_interval) != std::future_status::ready) {
    if (reader_has_gone()) std::raise(SIGPIPE);
    if (job.started) {
      tail.catch_up(job);
    } else {
      job = backend.jobs({.jobs = {ref_of(job)}}).at(0);
    }
  }
  return end.get();
}

}  // namespace gpuq
