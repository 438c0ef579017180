#include "step/step.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "os/spawn.h"
#include "step/console.h"
#include "step/shepherd.h"

namespace gpuq::step {
namespace {

// Otherwise the next file to be opened would pass for one of them.
void fill_closed_streams() {
  for (int fd = 0; fd < 3; ++fd) {
    if (fcntl(fd, F_GETFD) < 0) open("/dev/null", O_RDWR);
  }
}

Resources take(const Plan& plan, const Voice& voice, Claim& claim) {
  if (!claim.try_take(plan.needs)) {
    if (!plan.patience) voice.queued();
    if (!claim.take(plan.needs,
                    plan.patience ? std::optional(os::SteadyClock::now() + *plan.patience) : std::nullopt))
      throw BusyError("other steps hold what it needs");
    voice.left_queue();
  }
  return claim.held();
}

Resources first_of(const Resources& pool, const Needs& needs) {
  Resources first{needs.cards_among(pool), pool.cpus};
  first.cards.resize(needs.cards);
  first.cpus.resize(needs.cpus);
  return first;
}

Resources acquire(const Site& site, const Plan& plan, const Voice& voice, Claim& claim) {
  auto resources = plan.overlap ? first_of(site.pool, plan.needs) : take(plan, voice, claim);
  if (plan.needs.cards == 0 && !plan.hide_cards) resources.cards = site.pool.cards;
  if (plan.needs.cpus == 0) resources.cpus = site.pool.cpus;
  return resources;
}

// Gives the shepherd's wait status.
int run_shepherd(const Charge& charge, bool lend_terminal) {
  const UserSignals signals;
  std::optional<Console> console;
  if (lend_terminal || !charge.plan.terminal) console.emplace(lend_terminal);
  auto line = os::make_pipe();  // Its reading end stays open here, so that writing cannot fail.
  const pid_t child = fork();
  if (child < 0) fail_errno("cannot start a process");
  if (child == 0) {
    line.write.close();
    if (console) console->move_to_far_side();
    try {
      _exit(shepherd(charge, std::move(line.read)));
    } catch (const std::exception& error) {
      charge.voice.error(error.what());
      _exit(1);
    }
  }

  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    os::Poller poller;
    if (console) console->watch(poller);
    poller.on_readable(signals.fd(), [&] {
      while (const auto signal = signals.next()) {
        if (!tasks_have_had(*signal, charge.site))
          os::write_all(line.write.get(), std::string(1, static_cast<char>(signal->number)));
      }
    });
    poller.wait();
  }
  return status;
}

// The tasks die with their shepherd. What they started is known by its environment.
void kill_strays(const Charge& charge) {
  for (bool found = true; found; std::this_thread::sleep_for(Milliseconds(10))) {
    found = false;
    for (const auto& process : os::all_processes()) {
      if (!os::started_with_variable(process.id.pid, step_variable, charge.mark_path().native())) continue;
      os::send_signal(process.id, SIGKILL);
      found = true;
    }
  }
}

}  // namespace

bool tasks_have_had(UserSignals::Sent signal, const Site& site) {
  return std::ranges::count(site.overseers, signal.sender) > 0 &&
         (signal.number == SIGTERM || getpid() != site.leader);
}

int run_step(const Site& site, const Plan& plan, const Voice& voice, bool lend_terminal) {
  fill_closed_streams();
  if (access((plan.folder / ".").c_str(), X_OK) != 0) fail_errno("cannot enter {}", plan.folder.native());
  Claim claim(site);
  auto resources = acquire(site, plan, voice, claim);
  const Charge charge{site, plan, voice, claim, take_step_number(site.attempt), std::move(resources)};
  const int status = run_shepherd(charge, lend_terminal);
  if (WIFSIGNALED(status)) kill_strays(charge);
  claim.release();
  return os::shell_status(status);
}

}  // namespace gpuq::step
