#pragma once

#include <map>
#include <string>
#include <vector>

#include "os/fd.h"
#include "os/poller.h"
#include "step/mpi_progress.h"

namespace gpuq::step {

// PMI-1, by which the ranks of MPICH and its kin find each other: lines of KEY=VALUE words on a socket that
// each rank inherits, with which they fill a table and meet at barriers.
class PmiServer {
 public:
  PmiServer(int ranks, MpiProgress& progress);

  // The rank's end of its socket.
  os::Fd connect(int rank);

  void watch(os::Poller& poller);

 private:
  struct Peer {
    os::Fd socket{};
    std::string said{};
  };

  void listen_to(int rank);
  std::string answer(int rank, std::string_view line);  // Empty for none, or none yet.

  std::vector<Peer> peers_;
  MpiProgress& progress_;
  std::map<std::string, std::string> table_;
  std::size_t at_barrier_ = 0;
};

}  // namespace gpuq::step
