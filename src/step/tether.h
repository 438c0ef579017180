#pragma once

// An interactive job is an ordinary job, tied by a socket to the command that the user typed, its client.
//
//   The daemon connects, says nothing, and cancels the job when the connection ends.
//   The job's first process connects and says hello. It is sent three descriptors, and then a byte for each
//   signal that the user sends. It too has the job cancelled when the connection ends.

#include <array>
#include <list>

#include "os/file.h"
#include "os/poller.h"
#include "syntax/text.h"

namespace gpuq::step {

// Root connects to no file of a user's, so in a shared queue a tether is an abstract socket.
inline constexpr std::string_view abstract_tether_prefix = "@gpuq-tether-";

// The client's end.
class Tether {
 public:
  explicit Tether(const Path& folder);  // Abstract, if that is empty.
  Tether(const Tether&) = delete;
  Tether& operator=(const Tether&) = delete;
  ~Tether();

  const Path& path() const { return path_; }
  void watch(os::Poller& poller);

  bool job_has_called() const { return called_; }
  bool job_has_hung_up() const { return called_ && !job_; }
  void lend(const std::array<int, 3>& streams) const;
  void pass_on(int signal) const;

  // Ends the job's connection, but not the daemon's.
  void hang_up() { job_.close(); }

 private:
  Path path_;
  os::Fd listener_;
  std::list<os::Fd> silent_;
  os::Fd job_;
  bool called_ = false;
};

// The job's end: runs the command on the client's streams, and gives its exit status. With `terminal`, the
// command controls the terminal that those are.
int attach(const Path& tether, const Words& command, bool terminal);

}  // namespace gpuq::step
