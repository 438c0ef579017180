#pragma once

#include <memory>

#include "os/environment.h"
#include "os/poller.h"
#include "step/mpi_progress.h"

namespace gpuq::step {

// PMIx, by which the ranks of Open MPI find each other. The protocol is libpmix's own, so that library does
// the serving, on threads that it starts. It is loaded only when needed. A process can have one server.
class PmixHost {
 public:
  virtual ~PmixHost() = default;

  // What leads the rank to this server.
  virtual os::Environment variables_for(int rank) = 0;

  virtual void watch(os::Poller& poller) = 0;

  // Brings the progress up to date. A rank is answered only after what it said can be found here.
  virtual void catch_up() = 0;
};

// Fails, with the cause and the fix, where there is no libpmix.
std::unique_ptr<PmixHost> start_pmix_host(int ranks, MpiProgress& progress);

}  // namespace gpuq::step
