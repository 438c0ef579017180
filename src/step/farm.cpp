#include "step/farm.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <set>

#include "os/signals.h"
#include "os/spawn.h"
#include "stages/script_stages.h"
#include "stages/stage_book.h"
#include "step/step.h"
#include "step/user_signals.h"
#include "syntax/terminal.h"

namespace gpuq::step {
namespace {

bool is_later_segment() {
  return os::variable(stages::segment_variable).value_or("1") != "1";
}

class FarmVoice : public Voice {
 public:
  FarmVoice(const Farm& farm, std::size_t number) : farm_(farm), number_(number) {}

  TaskSetup set_up(const Place& /*place*/) const override {
    const auto number = std::to_string(number_);
    const auto output = farm_.output_folder.empty() ? Path() : farm_.output_folder / (number + ".out");
    const Words command{"bash", "-c", farm_.commands[number_ - 1].text};
    return {.command = os::variable(stages::book_variable) ? stages::with_stages_marked(command) : command,
            .variables = {{"GPUQ_FARM_TASK", number}},
            .output = output,
            .errors = output};
  }

  void queued() const override { say("notice", "waits for another step to give up its cards"); }
  void ending(int /*step*/, const Outcome& why) const override {
    say("notice", "is being ended: " + why.cause);
  }
  void warn(std::string_view text) const override { say("warning", text); }
  void error(std::string_view text) const override { say("error", text); }
  void cannot_run(const std::string& program, std::string_view cause) const override {
    error(fmt::format("cannot run {}: {}", program, cause));
  }

  // The farm itself tells of each end, and a lone task shares its input with no other.
  void left_queue() const override {}
  void tasks_failed(const std::vector<int>& /*ranks*/, int /*wait_status*/) const override {}
  void input_cut(const std::vector<int>& /*ranks*/) const override {}

 private:
  void say(std::string_view label, std::string_view text) const {
    tell("gpuq", label, fmt::format("command {}: {}", number_, text));
  }

  const Farm& farm_;
  std::size_t number_;
};

// Returns only by throwing.
void carry_away(const Lane& lane, const TaskSetup& setup) {
  if (!setup.output.empty()) {
    dup2(os::open_file(setup.output, O_WRONLY | O_CREAT | (is_later_segment() ? O_APPEND : O_TRUNC), 0666)
             .get(),
         STDOUT_FILENO);
    dup2(STDOUT_FILENO, STDERR_FILENO);
  }
  for (const auto& [name, value] : setup.variables) setenv(name.c_str(), value.c_str(), 1);
  auto words = lane.carrier;
  words.insert(words.end(), setup.command.begin(), setup.command.end());
  execvp(words[0].c_str(), os::c_strings(words).data());
  fail_errno("cannot run {}", words[0]);
}

int run_in_lane(Site site, const Farm& farm, const FarmRun& run) {
  site.pool = farm.lanes[run.lane].resources;
  Plan plan{.name = fmt::format("farm-{}", run.number),
            .folder = std::filesystem::current_path(),
            .environment = os::current_environment(),
            .needs = {.cards = site.pool.cards.size(), .shares_cards = farm.shares_cards},
            .split_cpus = true,
            .ranks = false};
  plan.append = is_later_segment();
  const FarmVoice voice(farm, run.number);
  try {
    dup2(os::open_file("/dev/null", O_RDONLY).get(), STDIN_FILENO);
    if (const auto& lane = farm.lanes[run.lane]; !lane.carrier.empty()) carry_away(lane, voice.set_up({}));
    return run_step(site, plan, voice, false);
  } catch (const std::exception& error) {
    voice.error(error.what());
    return 1;
  }
}

// In a process group of its own, so that Ctrl-C reaches it once, through the farm.
pid_t start_worker(const Site& site, const Farm& farm, const FarmRun& run) {
  std::fflush(nullptr);
  const pid_t parent = getpid();
  const pid_t worker = fork();
  if (worker < 0) fail_errno("cannot start a process");
  if (worker > 0) return worker;
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Until its step has begun, a signal simply ends it.
  os::unblock_signals();
  _exit(getppid() == parent ? run_in_lane(site, farm, run) : 1);
}

class Farmer {
 public:
  Farmer(const Site& site, const Farm& farm) : site_(site), farm_(farm) {
    for (std::size_t lane = 0; lane < farm.lanes.size(); ++lane) free_lanes_.insert(lane);
  }

  std::optional<int> run() {
    while (true) {
      pass_on_signals();
      collect_ended();
      if (may_start()) {
        start_next();
      } else if (running_.empty()) {
        pass_on_signals();
        return ended_by_;
      } else {
        os::Poller poller;
        poller.on_readable(signals_.fd(), [] {});
        poller.wait();
      }
    }
  }

 private:
  bool may_start() const {
    return !ended_by_ && !halted_ && started_ < farm_.commands.size() && !free_lanes_.empty();
  }

  // The first of those whose cards have the fewest commands.
  std::size_t take_lane() {
    if (!farm_.shares_cards) return free_lanes_.extract(free_lanes_.begin()).value();
    const auto cards_of = [&](std::size_t lane) {
      return std::pair(farm_.lanes[lane].host, card_devices(farm_.lanes[lane].resources.cards));
    };
    std::map<std::pair<std::string, std::string>, int> load;
    for (const auto& [worker, run] : running_) ++load[cards_of(run.lane)];
    const auto best =
        std::ranges::min_element(free_lanes_, {}, [&](std::size_t lane) { return load[cards_of(lane)]; });
    return free_lanes_.extract(best).value();
  }

  void start_next() {
    const FarmRun run{.number = ++started_, .lane = take_lane(), .started = current_time()};
    farm_.on_start(run);
    try {
      if (farm_.before_start) farm_.before_start();
      running_[start_worker(site_, farm_, run)] = run;
    } catch (const Error& error) {
      // No reason to end the runs on the other cards.
      tell("gpuq", "error", fmt::format("{}. No more commands start.", error.what()));
      halted_ = true;
      farm_.on_end({.number = run.number,
                    .lane = run.lane,
                    .started = run.started,
                    .ended = run.started,
                    .status = 1});
    }
  }

  void collect_ended() {
    int status = 0;
    for (pid_t worker = 0; (worker = waitpid(-1, &status, WNOHANG)) > 0;) {
      // `exec gpuq farm` inherits whatever its shell had started.
      const auto ended = running_.extract(worker);
      if (!ended) continue;
      auto& run = ended.mapped();
      run.ended = current_time();
      run.status = os::shell_status(status);
      halted_ |= farm_.halt_on_failure && run.status != 0;
      free_lanes_.insert(run.lane);
      farm_.on_end(run);
    }
  }

  void pass_on_signals() {
    while (const auto signal = signals_.next()) {
      const int number = signal->number;
      if (number == SIGTERM || number == SIGINT || number == SIGQUIT || number == SIGHUP) ended_by_ = number;
      if (tasks_have_had(*signal, site_)) continue;
      for (const auto& [worker, run] : running_) kill(worker, number);
    }
  }

  const Site& site_;
  const Farm& farm_;
  const UserSignals signals_;
  std::set<std::size_t> free_lanes_;
  std::map<pid_t, FarmRun> running_;
  std::size_t started_ = 0;
  bool halted_ = false;
  std::optional<int> ended_by_;
};

}  // namespace

std::optional<int> run_farm(const Site& site, const Farm& farm) {
  return Farmer(site, farm).run();
}

}  // namespace gpuq::step
