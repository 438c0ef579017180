#include "launch/farm_mps.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "mps/cards.h"
#include "mps/control.h"
#include "os/error.h"
#include "syntax/terminal.h"

namespace gpuq::launch {
namespace {

Words uuids_on_this_node(const std::vector<step::Lane>& lanes) {
  Words uuids;
  for (const auto& lane : lanes) {
    if (lane.carrier.empty())
      std::ranges::transform(lane.resources.cards, std::back_inserter(uuids), &step::Card::uuid);
  }
  return uuids;
}

// The job's, or one that its script has started.
std::optional<Path> daemon_at_hand() {
  const auto folder = os::variable(mps::pipe_variable);
  return folder && mps::Control(*folder).answers() ? std::optional<Path>(*folder) : std::nullopt;
}

bool take_stable_names(std::vector<step::Card>& cards) {
  Words devices;
  Words uuids;
  for (const auto& card : cards) {
    devices.push_back(card.device);
    uuids.push_back(card.uuid);
  }
  const auto names = mps::stable_names(devices, uuids);
  for (std::size_t at = 0; names && at < cards.size(); ++at) cards[at].device = (*names)[at];
  return names.has_value();
}

void tell_of_turns(std::string_view cause, const std::string& host) {
  tell("gpuq", "notice",
       fmt::format("there is no MPS{}, so the commands take turns on their cards (time-slicing): {}",
                   host.empty() ? "" : " on " + host, cause));
}

}  // namespace

void check_sharing(const Sharing& sharing, const std::vector<step::Lane>& lanes, const Snapshot& seen) {
  const auto uuids = uuids_on_this_node(lanes);
  if (sharing.without_mps) {
    // The server of the job's own daemon is one process on the card already.
    const auto obstacle = mps::obstacle_to_turns(seen, uuids);
    if (!obstacle.empty() && (sharing.per_gpu > 1 || daemon_at_hand()))
      fail("--no-mps cannot work: {}.", obstacle);
    return;
  }
  for (const auto& gpu : seen.machine.gpus) {
    const int most = mps::most_clients_of(gpu);
    if (std::ranges::count(uuids, gpu.uuid) > 0 && std::cmp_greater(sharing.per_gpu, most))
      fail("MPS serves at most {} processes on GPU {}. Lower --per-gpu, or add --no-mps.", most, gpu.index);
  }
}

FarmMps::FarmMps(const Sharing& sharing, std::vector<step::Lane>& lanes, const Snapshot& seen,
                 const Words& keeper)
    : obstacle_(mps::obstacle_to_turns(seen, uuids_on_this_node(lanes))) {
  if (sharing.without_mps) unsetenv(mps::pipe_variable);
  if (sharing.without_mps || sharing.per_gpu == 1) return;
  if (seen.machine.simulated()) {
    tell("gpuq", "notice", "the cards are simulated, so no MPS daemon is started");
    return;
  }
  jobs_daemon_ = daemon_at_hand();
  gather_nodes(lanes);
  for (auto& node : nodes_) {
    if (jobs_daemon_ && &node == &nodes_.front()) {
      tell("gpuq", "farm", "the commands share their cards through the job's MPS daemon");
      // gpuq has given the cards stable names for its own. Nobody knows which cards another daemon counts.
      for (auto& card : node.cards) {
        if (!mps::own_pipe_folder() && !card.uuid.empty()) card.device = card.uuid;
      }
      lead_to(*jobs_daemon_, node);
    } else if (node.has_stable_names) {
      start(node, keeper);
    } else {
      tell_of_turns("the driver does not show them", node.lanes.front()->host);
    }
  }
  for (auto& node : nodes_) {
    if (node.service) await(node);
  }
}

void FarmMps::gather_nodes(std::vector<step::Lane>& lanes) {
  for (auto& lane : lanes) {
    if (nodes_.empty() || nodes_.back().lanes.front()->host != lane.host) nodes_.emplace_back();
    auto& node = nodes_.back();
    node.lanes.push_back(&lane);
    for (const auto& card : lane.resources.cards) {
      if (std::ranges::count(node.cards, card.device, &step::Card::device) == 0) node.cards.push_back(card);
    }
  }
  for (auto& node : nodes_) {
    std::ranges::sort(node.cards, {}, &step::Card::device);
    node.has_stable_names = take_stable_names(node.cards);
  }
}

void FarmMps::start(Node& node, const Words& keeper) {
  auto variables = step::resource_variables({.cards = node.cards});
  auto words = node.lanes.front()->carrier;
  words.emplace_back("env");
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "GPUQ_GPU_UUIDS"})
    words.push_back(fmt::format("{}={}", name, variables[name]));
  words.insert(words.end(), keeper.begin(), keeper.end());
  node.service.emplace(
      os::Spawn{
          .program = words.front(), .arguments = words, .descriptors = {{STDERR_FILENO, STDERR_FILENO}}},
      os::spawn);
}

void FarmMps::await(Node& node) {
  const auto& host = node.lanes.front()->host;
  const auto where = host.empty() ? "" : " on " + host;
  const auto state = node.service->state();
  if (state == mps::Service::State::Refused) fail("there is no MPS{}: {}.", where, node.service->cause());
  if (state == mps::Service::State::Absent) return tell_of_turns(node.service->cause(), host);
  tell("gpuq", "farm", fmt::format("the commands{} share their cards through an MPS daemon", where));
  lead_to(node.service->pipe_folder(), node);
}

void FarmMps::lead_to(const Path& pipe_folder, const Node& node) {
  for (auto* lane : node.lanes) {
    auto& cards = lane->resources.cards;
    for (auto& card : cards) {
      const auto renamed = std::ranges::find(node.cards, card.uuid, &step::Card::uuid);
      if (!card.uuid.empty()) card.device = renamed->device;
    }
    if (lane->carrier.empty()) {
      setenv(mps::pipe_variable, pipe_folder.c_str(), 1);
    } else {
      lane->carrier.insert(lane->carrier.end(),
                           {"env", "CUDA_VISIBLE_DEVICES=" + step::card_devices(cards),
                            fmt::format("{}={}", mps::pipe_variable, pipe_folder.native())});
    }
  }
}

void FarmMps::check() {
  if (jobs_daemon_ && !obstacle_.empty() && !mps::Control(*jobs_daemon_).answers())
    fail("the job's MPS daemon has died, and {}", obstacle_);
  for (auto& node : nodes_) {
    if (node.service && node.service->state() == mps::Service::State::Refused)
      fail("an MPS daemon has died, and {}", node.service->cause());
  }
}

}  // namespace gpuq::launch
