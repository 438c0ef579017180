#pragma once

#include <compare>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "job/record.h"

namespace gpuq {

// As much of a request as ranks and limits count.
struct Claimed {
  explicit Claimed(const Request& request)
      : gpus(request.gpus), card_parts(request.card_parts), cpus(request.cpus.value_or(0)) {}

  int gpus;
  int card_parts;
  int cpus;  // 0 for the default.
};

// A job that requeues itself must not grow older than all others, or it would keep its cards for ever. An
// interruption is not the job's doing.
Time ages_from(const JobRecord& job);

// The jobs that wait, sorted into lanes. Time and use move all of a lane's ranks alike, so a lane is never
// sorted again, and the best job of all is at the head of one of them.
class WaitingLine {
 public:
  struct Lane {
    std::string user;
    std::string queue;
    bool wants_gpus;

    auto operator<=>(const Lane&) const = default;
  };

  struct Place {
    bool operator<(const Place& other) const {
      return std::pair(since, id) < std::pair(other.since, other.id);
    }

    Time since;  // Its `ages_from`, put off by an hour for each point of nice.
    JobId id;
    Claimed claimed;
  };

  static Lane lane_of(const JobRecord& job);
  static Place place_of(const JobRecord& job);

  // For every job that is waiting or held. One that is not ready is only counted. A job must leave as it
  // entered.
  void enter(const JobRecord& job, bool is_ready);
  void leave(const JobRecord& job);

  // Of the ready jobs. None is empty.
  const std::map<Lane, std::set<Place>>& lanes() const { return lanes_; }

  // Ready or not, by user and queue. None is zero.
  const std::map<std::pair<std::string, std::string>, int>& counts() const { return counts_; }

 private:
  std::map<Lane, std::set<Place>> lanes_;
  std::map<std::pair<std::string, std::string>, int> counts_;
};

}  // namespace gpuq
