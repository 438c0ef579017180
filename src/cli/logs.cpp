#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <thread>

#include "cli/commands.h"
#include "cli/job_operands.h"
#include "cli/job_text.h"
#include "os/file.h"

namespace gpuq::cli {
namespace {

constexpr Milliseconds follow_interval{200};

// Copies to standard output what a file has gained since the last time.
class Tail {
 public:
  explicit Tail(bool of_errors) : of_errors_(of_errors) {}
  const std::string& path() const { return path_; }
  bool has_opened() const { return static_cast<bool>(file_); }

  // A task's file may be named after the id that it gets when it starts.
  void catch_up(const JobRecord& job) {
    path_ = output_path(of_errors_ ? job.spec.errors.value_or(job.spec.output) : job.spec.output, job);
    if (!file_ && std::filesystem::is_regular_file(path_)) file_ = os::open_file(path_, O_RDONLY);
    struct stat facts{};
    if (!file_ || fstat(file_.get(), &facts) != 0) return;
    const bool truncated = facts.st_size < lseek(file_.get(), 0, SEEK_CUR);
    if (truncated) lseek(file_.get(), 0, SEEK_SET);
    for (std::string more; os::read_some(file_.get(), more); more.clear()) os::write_all(STDOUT_FILENO, more);
  }

 private:
  bool of_errors_;
  std::string path_;
  os::Fd file_;
};

// As after `| head`, which a quiet job might not reveal for days.
bool reader_has_gone() {
  pollfd output{.fd = STDOUT_FILENO, .events = 0, .revents = 0};
  return poll(&output, 1, 0) > 0;
}

// On a thread, so that the output flows while the back end waits.
std::future<JobRecord> await_in_background(const JobRef& id) {
  std::packaged_task<JobRecord()> task([id] { return open_backend()->wait(id); });
  auto end = task.get_future();
  std::thread(std::move(task)).detach();
  return end;
}

// Until the job starts, a file of that name would be an earlier run's.
JobRecord follow_output(Backend& backend, JobRecord job, Tail& tail) {
  if (job.wait_reason)
    tell("gpuq", "notice",
         fmt::format("job {} has not started. {}", label_of(job), job.wait_reason->explanation));
  auto end = await_in_background(ref_of(job));
  while (end.wait_for(follow_interval) != std::future_status::ready) {
    if (reader_has_gone()) std::raise(SIGPIPE);
    if (job.started) {
      tail.catch_up(job);
    } else {
      job = find_job(backend, ref_of(job));
    }
  }
  return end.get();
}

}  // namespace

int logs(const Words& words) {
  constexpr Usage usage{
      .synopsis = "logs [OPTION...] JOB",
      .about = "Prints a job's output file, byte for byte.",
      .examples = "gpuq logs -f 12",
  };
  bool follow = false;
  bool errors = false;
  const Options options{flag("follow", 'f', "go on printing until the job ends", follow),
                        flag("errors", 'e', "print its error file instead", errors)};
  const auto id = one_job_ref(usage, parse_arguments(usage, options, words));

  const auto backend = open_backend();
  auto job = find_job(*backend, id);
  if (job.array && job.array->tasks.size() > 1)
    fail("job {0} is an array; name one task, such as {0}_{1}", id.id, job.array->tasks.front());
  Tail tail(errors);
  if (follow && !job.outcome) job = follow_output(*backend, job, tail);
  if (job.outcome && !job.started) fail("there is no output. {}", ending_sentence(job));
  if (!job.started)
    fail("job {0} has not started; `gpuq logs -f {0}` waits for it, and `gpuq why {0}` explains",
         label_of(id));

  tail.catch_up(job);
  const bool about_to_appear =
      !job.outcome && !std::filesystem::exists(tail.path()) && time_run(job) < Seconds(1);
  if (!tail.has_opened() && !about_to_appear)
    fail("job {}'s output went to {}, which is not a file now", label_of(id), tail.path());
  return 0;
}

}  // namespace gpuq::cli
