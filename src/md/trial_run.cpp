#include "md/trial_run.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "md/log_line.h"
#include "md/phrases.h"
#include "md/rehearsal.h"
#include "os/error.h"
#include "os/json.h"
#include "os/process.h"
#include "os/signals.h"
#include "os/spawn.h"
#include "os/write_fence.h"
#include "syntax/amounts.h"

namespace gpuq::md {

// NOLINTBEGIN(misc-use-internal-linkage)
GPUQ_JSON_MEMBERS(TrialOrders, engine, launch, variables, length)
GPUQ_JSON_MEMBERS(TrialResult, speed, unit, gpus_used, atoms, failure, under_mps)
// NOLINTEND(misc-use-internal-linkage)

namespace {

using TrialClock = std::chrono::steady_clock;

// The number is the format's version.
constexpr const char* orders_file = "gpuq-orders-1.json";
constexpr const char* result_file = "gpuq-result-1.json";

constexpr const char* mps_folder_variable = "CUDA_MPS_PIPE_DIRECTORY";

// For MPI's sockets and shared files. All of /tmp will not do, since the user's own files may be there.
class TrialScratch {
 public:
  TrialScratch() : path_(os::variable("TMPDIR").value_or("/tmp") + "/gpuq-trial-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) fail_errno("cannot make {}", path_);
  }
  TrialScratch(const TrialScratch&) = delete;
  TrialScratch& operator=(const TrialScratch&) = delete;
  ~TrialScratch() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

os::Fd fence_for_trial(const Path& folder, const Path& scratch) {
  if (os::variable("GPUQ_TRIAL_LANDLOCK") == "0") return {};
  // The driver names its threads in /proc, and keeps the kernels that it compiles.
  return os::make_write_fence(
      {folder, scratch, "/dev", "/proc", os::variable(mps_folder_variable).value_or("/tmp/nvidia-mps"),
       os::variable("CUDA_CACHE_PATH").value_or(os::variable("HOME").value_or("") + "/.nv")});
}

// `gpuq launch`, and whatever comes of it. It stays in this process group, so a job's signals reach it.
class TrialProcess {
 public:
  TrialProcess(const Path& folder, const TrialOrders& orders) {
    auto environment = os::current_environment();
    environment.erase("OMP_NUM_THREADS");
    // Slurm leaves it unset in a job without cards, where the launcher would lease one.
    environment.emplace("CUDA_VISIBLE_DEVICES", "");
    environment["TMPDIR"] = scratch_.path();
    environment["PWD"] = folder;
    for (const auto& [name, value] : orders.variables) environment[name] = value;
    const auto variables = os::assignments(environment);
    const auto arguments = joined({"gpuq", "launch"}, orders.launch);
    const auto nothing = os::open_file("/dev/null", O_RDONLY);
    const auto screen = os::open_file(folder / trial_screen, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND);
    const auto fence = fence_for_trial(folder, scratch_.path());

    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_ = fork();
    if (pid_ < 0) fail_errno("cannot start the trial");
    if (pid_ > 0) return;
    os::unblock_signals();
    dup2(nothing.get(), STDIN_FILENO);
    dup2(screen.get(), STDOUT_FILENO);
    dup2(screen.get(), STDERR_FILENO);
    if (chdir(folder.c_str()) == 0 && (!fence || os::enter_write_fence(fence)))
      execve(os::this_program, os::c_strings(arguments).data(), os::c_strings(variables).data());
    std::perror("gpuq: error: cannot start the trial");
    _exit(1);
  }
  TrialProcess(const TrialProcess&) = delete;
  TrialProcess& operator=(const TrialProcess&) = delete;

  // An MPI launcher gets time to remove its shared memory.
  ~TrialProcess() {
    if (!status()) kill(pid_, SIGTERM);
    const auto deadline = TrialClock::now() + std::chrono::seconds(3);
    while (!status() && TrialClock::now() < deadline) std::this_thread::sleep_for(Milliseconds(10));
    for (const auto& process : os::descendants(os::all_processes(), {getpid()}))
      os::send_signal(process.id, SIGKILL);
  }

  // As waitpid gives it. Nothing while it runs.
  std::optional<int> status() {
    if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) == pid_) status_ = status;
    return status_;
  }

 private:
  TrialScratch scratch_;
  pid_t pid_ = 0;
  std::optional<int> status_;
};

// An error, or the heading of a message that Open MPI has framed with dashes, or else the last line.
std::string_view telling_line(std::string_view screen) {
  std::string_view last;
  bool framed = false;
  for (const auto untrimmed : split(screen, '\n')) {
    const Line line{.text = trim(untrimmed)};
    if (line.starts("gpuq: error:")) return line.after("error:");
    if (line.text.empty() || line.starts("gpuq:")) continue;
    if (mentions(lower_case(line.text), {"error", "denied"}) || (framed && line.starts("mpirun")))
      return line.text;
    framed = line.starts("---");
    if (!framed) last = line.text;
  }
  return last;
}

// For a failure that the engine's reader does not know.
std::string ending_of_trial(const Path& folder, int status, const Reading& reading) {
  auto words = excerpt(telling_line(read_trial_file(folder / trial_screen)));
  if (words.empty()) words = reading.last_words;
  const auto ending = WIFSIGNALED(status) ? "was ended by " + os::signal_name(WTERMSIG(status))
                                          : fmt::format("exited with {}", WEXITSTATUS(status));
  return fmt::format("it {} and gave no speed{}{}", ending, words.empty() ? "" : ": ", words);
}

// Follows a program that has to be stopped.
class TrialProgress {
 public:
  void add(Reading reading) {
    if (!(reading.result.speed > 0.0)) return;
    if (reading.with_start_up) {
      const double gained = *reading.result.speed * reading.seconds;
      if (!start_up_) start_up_ = {reading.seconds, gained};
      reading.seconds -= start_up_->first;
      if (reading.seconds <= 0) return;
      reading.result.speed = (gained - start_up_->second) / reading.seconds;
    }
    latest_ = std::move(reading);
  }

  bool covers(Milliseconds length) const { return std::chrono::duration<double>(latest_.seconds) >= length; }
  const TrialResult& result() const { return latest_.result; }

 private:
  std::optional<std::pair<double, double>> start_up_;  // Its seconds, and those times its speed.
  Reading latest_;
};

TrialResult without_speed(TrialResult result, const std::string& cause) {
  result.speed.reset();
  if (result.failure.empty()) result.failure = cause;
  return result;
}

TrialResult watch_trial(const Path& folder, const TrialOrders& orders, const TrialMethod& method) {
  os::SignalQueue signals{SIGCHLD, SIGTERM, SIGINT, SIGHUP};
  TrialProcess process(folder, orders);
  const auto patience = orders.length + trial_grace;
  const auto deadline = TrialClock::now() + patience;
  // Seldom, since looking takes the CPU from what is being timed.
  const auto interval = std::clamp(orders.length / 10, Milliseconds(50), Milliseconds(1000));
  TrialProgress progress;
  while (TrialClock::now() < deadline && !progress.covers(orders.length)) {
    pollfd news{.fd = signals.fd(), .events = POLLIN, .revents = 0};
    poll(&news, 1, static_cast<int>(interval.count()));
    if (const auto signal = signals.next(); signal && signal != SIGCHLD)
      return {.failure = "it was stopped by " + os::signal_name(*signal)};
    if (const auto status = process.status()) {
      const auto reading = method.read(folder);
      const auto& result = reading.result;
      if (status == 0 && result.speed > 0.0 && result.failure.empty()) return result;
      return without_speed(result, ending_of_trial(folder, *status, reading));
    }
    if (!method.stops_itself) progress.add(method.read(folder));
  }
  const auto& result = progress.result();
  if (result.speed > 0.0 && result.failure.empty()) return result;
  return without_speed(result, "it gave no speed within " + format_duration(patience));
}

void remove_all_but_logs(const Path& folder) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (!entry.path().filename().native().starts_with(own_trial_file)) remove_all(entry.path(), ignored);
  }
}

}  // namespace

void write_orders(const Path& folder, const TrialOrders& orders) {
  os::write_file(folder / orders_file, os::encode(orders));
}

TrialResult run_trial(const Path& folder) {
  const auto text = os::try_read_file(folder / orders_file);
  if (!text)
    fail("{} holds no trial that is yet to run. `gpuq tune` makes them.", printable(folder.native()));
  const auto orders = os::decode(*text).get<TrialOrders>();
  const auto* method = trial_method(orders.engine);
  if (method == nullptr) fail("this gpuq cannot tune {}", printable(orders.engine));
  TrialResult result;
  try {
    result = watch_trial(folder, orders, *method);
  } catch (const Error& error) {
    result.failure = error.what();
  }
  result.under_mps = os::variable(mps_folder_variable).has_value();
  remove(folder / orders_file);
  remove_all_but_logs(folder);
  os::replace_file(folder / result_file, os::encode(result));
  return result;
}

TrialResult read_trial(const Path& folder) {
  try {
    return os::decode(os::read_file(folder / result_file)).get<TrialResult>();
  } catch (const std::exception&) {
    return {.failure = "its job ended before it had a result"};
  }
}

}  // namespace gpuq::md
