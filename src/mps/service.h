#pragma once

#include <functional>
#include <string>

#include "os/fd.h"
#include "os/process.h"
#include "os/spawn.h"

namespace gpuq::mps {

// A private MPS daemon, as seen by whoever wants it. It lasts as long as this does. If this process is
// killed, it lasts until every process that has inherited `lifeline` has gone too.
class Service {
 public:
  enum class State {
    Ready,
    Absent,   // The runs can take turns on their cards instead.
    Refused,  // They cannot.
  };

  // Starts `keeper`, which is `gpuq keep-mps` less its folder, through `start`. See keeper.h.
  Service(os::Spawn keeper, const std::function<pid_t(const os::Spawn&)>& start);
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service();  // Returns when no process of MPS is left.

  // The first call waits for the daemon to start.
  State state();
  const std::string& cause() const { return cause_; }  // Of a state other than Ready.

  Path pipe_folder() const;
  int lifeline() const { return line_.get(); }

 private:
  void listen(std::chrono::seconds patience);

  Path folder_;
  os::Fd line_;
  os::ProcessId keeper_;
  std::optional<State> state_;
  std::string cause_;
  std::string heard_;
};

}  // namespace gpuq::mps
