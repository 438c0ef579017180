#pragma once

// Supervisors are forked from a small process that the daemon keeps, which saves each the loading of the
// program, and one spare always stands ready. They are not forked from the daemon, whose memory they would
// hold on to for as long as their jobs run, with every user's environment in it. The nursery itself never
// reads a job's orders.
//
// The fork is a good part of what a very short job costs, so the supervisor of one may stay on as a veteran,
// and take a job that starts in the same turn.

#include <optional>
#include <vector>

#include "os/fd.h"
#include "supervisor/orders.h"

namespace gpuq {

// The daemon's end. Its process is started when one is needed, and ends when the daemon does.
class Nursery {
 public:
  Nursery() = default;
  Nursery(const Nursery&) = delete;
  Nursery& operator=(const Nursery&) = delete;
  ~Nursery();

  // Does not wait for it. If no supervisor comes of it, the listener closes, just as when one dies.
  void start_supervisor(std::string_view packed_orders, const os::Fd& listener,
                        const std::vector<os::Fd>& leases);

  // The connection with which a supervisor was started, once that has hung up. Nothing may have been sent
  // through it. Whether a veteran waits there shows when it is given a job.
  void note_veteran(os::Fd connection) { veterans_.push_back(std::move(connection)); }
  void dismiss_veterans() { veterans_.clear(); }

 private:
  bool pass_to_veteran(const std::vector<int>& parcel);
  void start_process();

  os::Fd channel_;
  std::vector<os::Fd> veterans_;
};

struct NewSupervisor {
  Orders orders;
  os::Fd listener;
  std::vector<os::Fd> leases;
};

// The other end. It returns in each new supervisor, and with nothing in the nursery and its spare once the
// daemon has gone.
std::optional<NewSupervisor> raise_supervisors();

// Hangs up on the daemon that started this supervisor, and waits for its answer. Nothing if that has no job.
std::optional<NewSupervisor> stay_as_veteran(const os::Fd& daemon);

}  // namespace gpuq
