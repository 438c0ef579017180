#pragma once

// Machines built by hand, and a simulated queue on one of them.

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <utility>

#include "schedule/simulation.h"

namespace gpuq::test {

using Wiring = std::function<Link(int, int)>;

inline constexpr Link far_link{.path = PciPath::CrossSocket};
inline constexpr Link socket_link{.path = PciPath::HostBridge, .same_socket = true};
inline constexpr Link p2p_link{.path = PciPath::HostBridge, .p2p = true, .same_socket = true};
inline constexpr Link switch_link{.path = PciPath::Switch, .p2p = true, .same_socket = true};

// Cores and 5 GB Tesla K20m cards are spread evenly over two sockets. Core N has CPUs 2N and 2N+1.
inline Machine two_sockets(int cores, int cards, const Wiring& wiring) {
  Machine machine{.source = "test", .memory = 128 * gibibyte};
  std::array<std::vector<int>, 2> cpus;
  for (int core = 0; core < cores; ++core) {
    const int socket = core * 2 / cores;
    machine.cores.push_back({{2 * core, 2 * core + 1}, socket, socket});
    cpus[socket].insert(cpus[socket].end(), {2 * core, 2 * core + 1});
  }
  machine.links.assign(cards, std::vector<Link>(cards));
  for (int card = 0; card < cards; ++card) {
    const int socket = card * 2 / cards;
    machine.gpus.push_back({.index = card,
                            .uuid = "SIM-" + std::to_string(card),
                            .model = "Tesla K20m",
                            .architecture = "kepler",
                            .memory = 5 * gibibyte,
                            .socket = socket,
                            .near_cpus = cpus[socket]});
    for (int other = 0; other < card; ++other) {
      machine.links[card][other] = machine.links[other][card] = wiring(other, card);
    }
  }
  return machine;
}

// Like `demo`: P2P pairs 0-1 and 2-3.
inline Machine two_pairs(int cores = 16) {
  return two_sockets(cores, 4, [](int a, int b) { return a / 2 == b / 2 ? p2p_link : far_link; });
}

struct ModelQueue : Simulation {
  explicit ModelQueue(Machine described)
      : Simulation{.policy = {.links_wait = std::chrono::hours(1)}},
        machine(std::move(described)),
        scheduler(machine) {}

  Plan step() {
    auto plan = scheduler.plan(situation());
    follow(plan);
    return plan;
  }

  JobId enqueue(const Request& request, std::optional<Seconds> time_limit = {}) {
    const JobId id{++last_id};
    Simulation::enqueue({.id = id, .spec = {.request = request, .time_limit = time_limit}});
    return id;
  }

  JobId submit(const Request& request, std::optional<Seconds> time_limit = {}) {
    const auto id = enqueue(request, time_limit);
    step();
    return id;
  }

  // As a better rank would.
  void move_to_front(JobId id) {
    std::erase(order, id);
    order.insert(order.begin(), id);
  }

  void end(JobId id) {
    running.erase(id);
    step();
  }

  // Leaves just these cards free. A job of its own runs on each of the others, numbered as the card plus one.
  void leave_free(const std::vector<int>& cards) {
    for (const auto& gpu : machine.gpus) {
      const JobId id{++last_id};
      if (std::ranges::count(cards, gpu.index) > 0) continue;
      running[id] = {.id = id,
                     .state = JobState::Running,
                     .started = now,
                     .allocation = Allocation{.gpus = {gpu.index}, .gpu_uuids = {gpu.uuid}}};
    }
  }

  bool runs(JobId id) const { return running.contains(id); }
  const Allocation& given(JobId id) const { return running.at(id).allocation.value(); }
  const std::vector<std::string>& notices(JobId id) const { return running.at(id).notices; }
  WaitReason why(JobId id) const { return scheduler.explain(situation()).of(waiting.at(id)); }

  Machine machine;
  Scheduler scheduler;
  std::int64_t last_id = 0;
};

}  // namespace gpuq::test
