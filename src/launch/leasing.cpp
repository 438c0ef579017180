#include "launch/leasing.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "config/settings_in_force.h"
#include "machine/look.h"
#include "os/error.h"
#include "os/newer_calls.h"
#include "os/process.h"
#include "schedule/placer.h"
#include "supervisor/lease.h"
#include "supervisor/lease_folder.h"
#include "syntax/terminal.h"

namespace gpuq::launch {
namespace {

// Asking about leases is cheap. Asking the driver starts a process.
constexpr Milliseconds lease_interval{100};
constexpr Seconds driver_interval{2};

using Obstacles = std::map<int, std::string>;

// As the queue would choose them.
std::optional<Cards> best_cards(const Machine& machine, const Obstacles& obstacles, int count) {
  const Request request{.gpus = count, .cpus = 1, .memory = 0};
  const auto placement =
      Placer(machine).place({request, suitable_cards(machine, request)}, Pool(machine, {}, obstacles));
  return placement ? std::optional(placement->cards) : std::nullopt;
}

std::string shortage_text(const Obstacles& obstacles, int count) {
  auto text = fmt::format("wait for {}:", count_of(count, "free GPU"));
  for (const auto& [card, obstacle] : obstacles) text += fmt::format("\n  GPU {} {}", card, obstacle);
  return text;
}

class Lessor {
 public:
  explicit Lessor(int count)
      : count_(count),
        instance_(Instance::from_environment()),
        folder_(lease_folder_of(instance_, settings_in_force(instance_))),
        seen_(look_at_machine(instance_.machine)) {}

  const Machine& machine() const { return seen_.machine; }

  Grant preview() const {
    const auto found = obstacles();
    const auto free = best_cards(machine(), found, count_);
    auto grant = grant_of(free ? *free : best_cards(machine(), {}, count_).value());
    if (!free) grant.warnings.push_back("the run would first " + shortage_text(found, count_));
    return grant;
  }

  Grant take() {
    for (bool told = false;; told = true) {
      const bool lacks_leases = unleased() < count_;
      auto found = obstacles();
      if (auto grant = take_any(found)) return std::move(*grant);
      if (!told) tell("gpuq", "notice", "the run must " + shortage_text(found, count_));
      look_again_after(lacks_leases ? lease_interval : driver_interval);
    }
  }

 private:
  // A lease that cannot be looked at is a fault to report, not something to wait for.
  int unleased() const {
    return static_cast<int>(
        std::ranges::count_if(machine().gpus, [&](const Gpu& gpu) { return !lessee_of(gpu, folder_); }));
  }

  Obstacles obstacles() const {
    Obstacles found;
    for (const auto& gpu : machine().gpus) {
      auto obstacle = obstacle_to(gpu, seen_.status.at(gpu.index), folder_);
      if (!obstacle.empty()) found[gpu.index] = std::move(obstacle);
    }
    return found;
  }

  // Whoever loses a race for one card lets go of the others, so no two can hold each other up.
  std::optional<Grant> take_any(Obstacles& found) const {
    while (const auto cards = best_cards(machine(), found, count_)) {
      auto grant = grant_of(*cards);
      for (const int card : *cards) {
        auto lease = try_lease(machine().gpus.at(card), folder_);
        if (!lease) {
          found[card] = "has just been taken";
          break;
        }
        grant.leases.push_back(std::move(lease));
      }
      if (grant.leases.size() == cards->size()) return grant;
    }
    return std::nullopt;
  }

  void look_again_after(Milliseconds pause) {
    std::this_thread::sleep_for(pause);
    while (unleased() < count_) std::this_thread::sleep_for(lease_interval);
    // The probes of earlier looks.
    while (waitpid(-1, nullptr, WNOHANG) > 0) {
    }
    seen_ = look_at_machine(instance_.machine);
    if (std::ssize(machine().gpus) < count_) fail("the GPUs have gone: {}", machine().driver_problem);
  }

  Grant grant_of(const Cards& cards) const {
    // An unusable card may shift CUDA's numbers.
    const bool by_uuid =
        std::ranges::any_of(seen_.status, [](const auto& each) { return !each.problem.empty(); });
    Grant grant{.resources = {.cpus = usable_cpus()}};
    for (const int card : cards) {
      const auto& gpu = machine().gpus.at(card);
      grant.resources.cards.push_back({card, gpu.uuid, by_uuid ? gpu.uuid : std::to_string(gpu.cuda_index)});
    }
    grant.fair_cpus = static_cast<int>(grant.resources.cpus.size() * cards.size() / machine().gpus.size());
    grant.link = link_between(grant.resources.cards, machine());
    grant.variables = {{"CUDA_DEVICE_ORDER", "PCI_BUS_ID"},
                       {"CUDA_VISIBLE_DEVICES", step::card_devices(grant.resources.cards)},
                       {"GPUQ_GPUS", step::card_numbers(grant.resources.cards)}};
    return grant;
  }

  int count_;
  Instance instance_;
  Path folder_;
  Snapshot seen_;
};

Grant no_cards() {
  return {.resources = {.cpus = usable_cpus()}, .variables = {{"CUDA_VISIBLE_DEVICES", ""}}};
}

// Deaf to signals, since the program may outlive one that is sent to the whole job.
[[noreturn]] void keep_leases(os::ProcessId program, const std::vector<os::Fd>& leases) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  for (int fd = 0; fd <= STDERR_FILENO; ++fd) close(fd);
  // Before Linux 5.3 there is no such descriptor, and the call below merely sleeps.
  pollfd ended{
      .fd = static_cast<int>(syscall(SYS_pidfd_open, program.pid, 0)), .events = POLLIN, .revents = 0};
  while (os::is_alive(program) && poll(&ended, 1, ended.fd < 0 ? 200 : -1) <= 0) {
  }
  for (const auto& lease : leases) end_lease(lease);
  _exit(0);
}

}  // namespace

Grant lease_cards(const LeaseRequest& request) {
  if (request.cards == 0) return no_cards();
  Lessor lessor(request.cards);
  const auto& machine = lessor.machine();
  const auto problem = machine.driver_problem.empty() ? "" : ": " + machine.driver_problem;
  if (machine.gpus.empty() && !request.needs_gpus) {
    auto grant = no_cards();
    grant.warnings.push_back("this machine has no GPU" + problem);
    return grant;
  }
  if (std::ssize(machine.gpus) < request.cards) {
    fail("the run needs {}, but this machine has {}{}", count_of(request.cards, "GPU"), machine.gpus.size(),
         problem);
  }
  return request.dry_run ? lessor.preview() : lessor.take();
}

void hold_until_exit(const std::vector<os::Fd>& leases) {
  const auto self = os::find_process(getpid());
  // The program holds them too, in case the keeper is killed.
  for (const auto& lease : leases) fcntl(lease.get(), F_SETFD, 0);
  if (leases.empty() || !self) return;
  // A grandchild, since a program may wait for all of its children.
  const pid_t child = fork();
  if (child < 0) fail_errno("cannot start a process");
  if (child > 0) {
    TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
    return;
  }
  if (fork() == 0) keep_leases(self->id, leases);
  _exit(0);
}

}  // namespace gpuq::launch
