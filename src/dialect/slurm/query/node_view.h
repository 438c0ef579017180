#pragma once

// The machine as Slurm's one node, and gpuq's queues as its partitions.

#include "backend/backend.h"
#include "dialect/slurm/query/values.h"
#include "syntax/text.h"

namespace gpuq::slurm::query {

class NodeView {
 public:
  explicit NodeView(Backend& backend);

  const Machine& machine() const { return use_.snapshot.machine; }
  Seconds kill_wait() const { return use_.kill_wait; }

  int sockets() const;
  int cores_per_socket() const;
  int threads_per_core() const;
  Resources total() const;
  const Resources& allocated() const { return allocated_; }

  std::string_view state() const;       // "idle", "mixed" or "allocated".
  std::string complete_state() const;   // With "+drain", if so.
  std::string_view long_state() const;  // "draining" or "drained" instead, if so.
  std::string_view short_state() const;
  const std::optional<Drain>& drain() const { return use_.drain; }
  std::string drain_reason() const;

  // "gpu:k20m:4(S:0-1)" and "gpu:k20m:2(IDX:0-1)", of all the cards or of some.
  std::string gres(const std::optional<std::vector<int>>& cards = {}) const;
  std::string gres_in_use(const std::optional<std::vector<int>>& cards = {}) const;
  std::string gres_of(const std::vector<int>& cards, bool with_indices) const;
  std::string gres_out_of_use() const;

  // With none configured, any name is a partition: then those `asked` for, or else the default one.
  std::vector<QueueRules> partitions(const Words& asked = {}) const;

  const std::string name;

 private:
  // Shards are listed only then. Otherwise the node looks as most do, to scripts that parse its GPUs.
  bool is_any_card_shared() const { return allocated_.shards > 0; }

  // The cards' numbers, by type, in the order of each type's first card.
  std::vector<std::pair<std::string, std::vector<int>>> by_type(
      const std::optional<std::vector<int>>& cards) const;

  MachineUse use_;
  Resources allocated_;
};

}  // namespace gpuq::slurm::query
