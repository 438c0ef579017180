#pragma once

// MPS for a farm that puts several commands on each card.

#include <list>

#include "mps/service.h"
#include "step/lanes.h"

namespace gpuq::launch {

struct Sharing {
  std::size_t per_gpu = 1;
  bool without_mps = false;
};

// Fails if this node's lanes cannot share their cards in that way.
void check_sharing(const Sharing& sharing, const std::vector<step::Lane>& lanes, const Snapshot& seen);

// Gives each node a daemon, unless it has one, and leads the lanes there. It says which nodes go without.
class FarmMps {
 public:
  // `keeper` is `gpuq keep-mps`, as every node can run it.
  FarmMps(const Sharing& sharing, std::vector<step::Lane>& lanes, const Snapshot& seen, const Words& keeper);

  // Fails if a daemon has died, and its cards cannot be shared without.
  void check();

 private:
  struct Node {
    std::vector<step::Lane*> lanes{};
    std::vector<step::Card> cards{};  // By their stable names, if they have any.
    bool has_stable_names = false;
    std::optional<mps::Service> service{};
  };

  void gather_nodes(std::vector<step::Lane>& lanes);
  static void start(Node& node, const Words& keeper);
  static void lead_to(const Path& pipe_folder, const Node& node);
  static void await(Node& node);

  std::list<Node> nodes_;  // This one first.
  std::string obstacle_;   // To taking turns on this node's cards.
  std::optional<Path> jobs_daemon_;
};

}  // namespace gpuq::launch
