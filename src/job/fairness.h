#pragma once

// The values by which a lab shares its machine: ranks, limits and drains. docs/fair-share.md explains them.

#include <optional>
#include <string>
#include <vector>

#include "job/units.h"

namespace gpuq {

inline constexpr int max_nice = 2'147'483'645;  // Either way, as in Slurm.

struct FairShare {
  Seconds half_life = std::chrono::days(7);
  int weight = 10;  // The points that a GPU-hour costs. An hour of waiting gains one.

  bool operator==(const FairShare&) const = default;
};

// Where a waiting job stands. The job with the most points goes first.
struct Rank {
  double points() const { return age + queue - nice - use; }

  double age = 0;
  double use = 0;  // What its user's recent GPU time costs it.
  int queue = 0;
  int nice = 0;
};

// The most that some set of jobs may have at once. Absent for no limit.
struct Limits {
  std::optional<int> gpus{};
  std::optional<int> cores{};
  std::optional<int> running_jobs{};
  std::optional<int> waiting_jobs{};  // With the held ones. An array's waiting tasks are one.

  bool operator==(const Limits&) const = default;
};

// Which limit keeps a job waiting.
struct LimitKind {
  enum class Scope { User, Queue, UserInQueue };
  enum class Measure { Gpus, Cores, RunningJobs };

  Scope scope = Scope::User;
  Measure measure = Measure::Gpus;
};

struct UserShare {
  std::string user{};
  double gpu_hours = 0;  // Decayed, with the advance for what runs.
  double points = 0;     // What that costs each of the user's jobs.
  int gpus = 0;
  int cores = 0;
  int running_jobs = 0;
  int waiting_jobs = 0;
  Limits limits{};
  int card_parts = 0;  // What the user's fractions of cards leave over, once the whole ones are in `gpus`.
};

struct Shares {
  FairShare rules{};
  std::vector<UserShare> users{};  // The one who has had least comes first.
};

// A card or a machine on which nothing new starts.
struct Drain {
  std::string reason{};
  std::string user{};
  Time since{};
};

struct DrainOrder {
  std::vector<std::string> gpus{};      // By UUID. None for the machine.
  std::optional<std::string> reason{};  // Absent to resume.
};

}  // namespace gpuq
