#include "mps/keeper.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <functional>

#include "machine/look.h"
#include "mps/cards.h"
#include "mps/control.h"
#include "os/environment.h"
#include "os/error.h"
#include "os/poller.h"
#include "os/signals.h"

namespace gpuq::mps {
namespace {

constexpr Milliseconds longest_pause{500};

// Schedulers send these to every process of a job.
sigset_t job_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGURG, SIGXCPU})
    sigaddset(&signals, signal);
  return signals;
}

// Its reader may have gone, which is no reason to leave a daemon behind.
void write_line(int fd, std::string_view text) {
  const auto line = printable(text) + '\n';
  [[maybe_unused]] const auto written = write(fd, line.data(), line.size());
}

std::string obstacle_on_own_cards() {
  const auto list = os::variable("GPUQ_GPU_UUIDS").value_or("");
  const auto uuids = split(list, ',');
  try {
    return obstacle_to_turns(look_at_machine(std::nullopt), {uuids.begin(), uuids.end()});
  } catch (const Error&) {
    return "";  // The runs will say what is wrong with the driver.
  }
}

class Keeper {
 public:
  explicit Keeper(const KeeperOrders& orders) : orders_(orders) {}

  void run() {
    try {
      start();
    } catch (const Error& error) {
      stop();
      const auto obstacle = obstacle_on_own_cards();
      return write_line(STDOUT_FILENO, obstacle.empty()
                                           ? fmt::format("{}{}", absent_line, error.what())
                                           : fmt::format("{}{}. {}", refused_line, error.what(), obstacle));
    }
    write_line(STDOUT_FILENO, ready_line);
    while (wanted_ && daemon_ != 0) pause_until(std::nullopt);
    if (wanted_) tell_of_death();
    // The server may outlive the daemon, and go on serving the clients that it has.
    while (wanted_) pause_until(std::nullopt);
    stop();
  }

 private:
  void start() {
    const auto program = find_control_program();
    if (!program) fail("{} is not on PATH", control_program);
    if (mkdir(orders_.folder.c_str(), 0700) != 0) fail_errno("cannot make {}", orders_.folder.native());
    has_folder_ = true;
    os::make_private_folder(pipes_);
    os::make_private_folder(logs_);
    setenv(pipe_variable, pipes_.c_str(), 1);
    setenv(log_variable, logs_.c_str(), 1);
    start_daemon(*program);

    const auto deadline = os::SteadyClock::now() + orders_.patience;
    await("daemon", deadline, [&] { return control_.answers(); });
    // Left to the first client, a server that cannot start would fail every run.
    control_.ask(fmt::format("start_server -uid {}", getuid()));
    await("server", deadline, [&] { return server_is_ready(); });
  }

  // Not os::spawn, which would unblock the job's signals.
  void start_daemon(const Path& program) {
    const auto input = os::open_file("/dev/null", O_RDONLY);
    const auto output = os::open_file(logs_ / "output", O_WRONLY | O_CREAT | O_APPEND);
    const pid_t child = fork();
    if (child < 0) fail_errno("cannot start a process");
    daemon_ = child;
    if (child > 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(input.get(), STDIN_FILENO);
    dup2(output.get(), STDOUT_FILENO);
    dup2(output.get(), STDERR_FILENO);
    const auto blocked = job_signals();
    sigprocmask(SIG_SETMASK, &blocked, nullptr);
    execl(program.c_str(), program.c_str(), "-f", nullptr);
    write_line(STDERR_FILENO, std::generic_category().message(errno));
    _exit(1);
  }

  void await(std::string_view what, os::Instant deadline, const std::function<bool()>& is_ready) {
    for (Milliseconds pause{10};; pause = std::min(2 * pause, longest_pause)) {
      pause_until(os::SteadyClock::now() + pause);
      if (!wanted_) fail("MPS is no longer wanted");
      if (daemon_ == 0) fail("the MPS daemon ended as it started{}", last_words({"output", "control.log"}));
      if (is_ready()) return;
      if (os::SteadyClock::now() >= deadline)
        fail("the MPS {} was not ready within {} seconds", what, orders_.patience.count());
    }
  }

  // An older daemon does not know of a server's status.
  bool server_is_ready() const {
    if ((log("control.log") + log("output")).find("exited with status") != std::string::npos)
      fail("the MPS server could not start{}", last_words({"server.log", "control.log", "output"}));
    const auto servers = control_.servers();
    if (servers.empty()) return false;
    const auto status = control_.ask(fmt::format("get_server_status {}", servers.front()));
    return status.value_or("").find("INITIALIZING") == std::string::npos &&
           os::find_process(servers.front()).has_value();
  }

  std::string log(const char* name) const { return os::try_read_file(logs_ / name).value_or(""); }

  // The logs go with the folder. This is the last line of the first that has any, in brackets.
  std::string last_words(std::initializer_list<const char*> names) const {
    constexpr std::size_t longest = 200;
    for (const char* name : names) {
      const auto text = log(name);
      if (const auto lines = split(trim(text), '\n'); !lines.empty())
        return fmt::format(" ({})", lines.back().substr(0, longest));
    }
    return "";
  }

  void tell_of_death() const {
    const auto obstacle = obstacle_on_own_cards();
    if (!obstacle.empty()) write_line(STDOUT_FILENO, fmt::format("{}{}", refused_line, obstacle));
    const os::Fd file(open(orders_.errors.c_str(), O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
    write_line(
        file ? file.get() : STDERR_FILENO,
        fmt::format("gpuq: warning: the MPS daemon on {} has died. {}.", os::host_name(),
                    obstacle.empty() ? "Runs that start from now on take turns on their cards" : obstacle));
  }

  void stop() {
    wanted_ = false;
    const auto deadline = os::SteadyClock::now() + std::min(orders_.patience, quit_patience);
    if (daemon_ != 0) control_.terminate_clients();  // Or `quit` would wait for them.
    for (bool told = false; daemon_ != 0 && os::SteadyClock::now() < deadline;) {
      told = told || control_.ask("quit").has_value();
      pause_until(std::min(deadline, os::SteadyClock::now() + longest_pause));
    }
    while (reap()) {
      for (const auto& process : os::descendants(os::all_processes(), {getpid()}))
        os::send_signal(process.id, SIGKILL);
      pause_until(os::SteadyClock::now() + longest_pause);
    }
    std::error_code left_to_the_system;
    if (has_folder_) std::filesystem::remove_all(orders_.folder, left_to_the_system);
  }

  // Or until a child or the input ends.
  void pause_until(std::optional<os::Instant> deadline) {
    os::Poller poller;
    poller.wake_by(deadline);
    poller.on_readable(children_.fd(), [&] { children_.next(); });
    std::string unread;
    if (wanted_) poller.on_readable(STDIN_FILENO, [&] { wanted_ = os::read_some(STDIN_FILENO, unread); });
    poller.wait();
    reap();
  }

  // Whether any child is left.
  bool reap() {
    pid_t child = 0;
    while ((child = waitpid(-1, nullptr, WNOHANG | __WALL)) > 0) {
      if (child == daemon_) daemon_ = 0;
    }
    return child == 0;
  }

  const KeeperOrders& orders_;
  Path pipes_ = pipe_folder_in(orders_.folder);
  Path logs_ = log_folder_in(orders_.folder);
  Control control_{pipes_};
  os::SignalQueue children_{SIGCHLD};
  pid_t daemon_ = 0;  // While it lives.
  bool has_folder_ = false;
  bool wanted_ = true;
};

}  // namespace

void keep_daemon(const KeeperOrders& orders) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  prctl(PR_SET_NAME, "gpuq-mps");
  if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) fail_errno("cannot become a subreaper");
  Keeper(orders).run();
}

}  // namespace gpuq::mps
