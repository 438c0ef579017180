#pragma once

// The tunings that a user has made. Each has a numbered folder:
//
//   result      the Tuning, saved after each benchmark
//   trials/N/   the Nth benchmark's files while it runs, and afterwards only if it failed

#include <optional>
#include <vector>

#include "os/file.h"
#include "tune/tuning.h"

namespace gpuq::tune {

class Archive {
 public:
  explicit Archive(Path root) : root_(std::move(root)) {}

  // On a cluster, it lies where the nodes can see it.
  static Archive from_environment();

  // Gives the tuning its number and its folder.
  void enter(Tuning& tuning) const;
  void save(const Tuning& tuning) const;
  Tuning read(int id) const;

  // Oldest first. One that cannot be read is left out, with a warning.
  std::vector<Tuning> all() const;

  Path trials_of(int id) const { return folder_of(id) / "trials"; }

  // Those kept for their failures, and any that a killed `gpuq tune` left.
  void remove_old_trials() const;

 private:
  Path folder_of(int id) const { return root_ / std::to_string(id); }
  std::vector<int> ids() const;

  Path root_;
};

}  // namespace gpuq::tune
