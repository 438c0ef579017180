#include "dialect/interactive.h"

#include "config/instance.h"
#include "os/spawn.h"
#include "step/console.h"

namespace gpuq {
namespace {

// Only for the reason that is shown, and to learn of a cancellation: a job that starts calls at once.
constexpr Seconds between_questions{1};

JobRecord record_of(Backend& backend, JobId id) {
  return backend.jobs({.jobs = {id}}).at(0);
}

Path tether_folder() {
  const auto instance = Instance::from_environment();
  return instance.is_shared ? Path() : instance.state / "tethers";
}

bool asks_to_quit(int signal) {
  return signal == SIGTERM || signal == SIGHUP;
}

}  // namespace

InteractiveJob::InteractiveJob(Submission& submission, Terminal terminal)
    : tether_(tether_folder()), terminal_(terminal != Terminal::None) {
  submission.spec.tether = tether_.path();
  auto& command = submission.payload.arguments;
  command.insert(command.begin(), {"--", tether_.path()});
  if (terminal == Terminal::ForCommand) command.insert(command.begin(), "--terminal");
  command = own_command("attach", command);
}

JobRecord InteractiveJob::see_through(Backend& backend, JobId id, const Hooks& hooks,
                                      std::optional<Seconds> patience) {
  bool wanted = await_start(backend, id, hooks, patience);
  if (wanted && has_started()) {
    hooks.started(record_of(backend, id));
    wanted = accompany();
  }
  if (!wanted) backend.act(JobAction::Cancel, {id});
  tether_.hang_up();
  signals_.reset();  // The job may be slow to end, and the user need not stay for that.
  return backend.wait(id);
}

bool InteractiveJob::await_start(Backend& backend, JobId id, const Hooks& hooks,
                                 std::optional<Seconds> patience) {
  const auto began = os::SteadyClock::now();
  std::optional<std::string> reason_shown;
  bool interrupted = false;
  for (auto next_question = began; !has_started() && !interrupted;) {
    if (const auto now = os::SteadyClock::now(); now >= next_question) {
      const auto job = record_of(backend, id);
      if (job.outcome) break;
      ran_out_of_patience_ = job.state != JobState::Running && patience && now >= began + *patience;
      if (ran_out_of_patience_) return false;
      if (job.wait_reason &&
          std::exchange(reason_shown, job.wait_reason->summary) != job.wait_reason->summary)
        hooks.waiting(job);
      next_question = now + between_questions;
    }
    os::Poller poller;
    poller.wake_by(next_question);
    tether_.watch(poller);
    poller.on_readable(signals_->fd(), [&] { interrupted = signals_->next().has_value(); });
    poller.wait();
  }
  return !interrupted;
}

bool InteractiveJob::accompany() {
  step::Console console(terminal_);
  tether_.lend(console.far_side());
  bool quit = false;
  while (!tether_.job_has_hung_up() && !quit) {
    os::Poller poller;
    console.watch(poller);
    tether_.watch(poller);
    poller.on_readable(signals_->fd(), [&] {
      while (const auto signal = signals_->next()) {
        quit |= asks_to_quit(signal->number);
        if (!quit) tether_.pass_on(signal->number);
      }
    });
    poller.wait();
  }
  // Before the terminal goes, or the job would seem to have died of that.
  if (quit) tether_.hang_up();
  return !quit;
}

Words own_command(std::string_view name, const Words& words) {
  Words command{std::filesystem::read_symlink(os::this_program), std::string(name)};
  command.insert(command.end(), words.begin(), words.end());
  return command;
}

int command_status(const Outcome& outcome) {
  return outcome.exit_code > 0 ? *outcome.exit_code : exit_status(outcome);
}

}  // namespace gpuq
