#pragma once

#include <array>
#include <list>
#include <map>

#include "step/input_copies.h"
#include "step/outlet.h"
#include "step/plan.h"

namespace gpuq::step {

// Joins the tasks to their files, or to this process's standard streams. A task has a stream itself where it
// can. Output goes through here only to be labelled or kept in whole lines, and input only to be copied.
class Streams {
 public:
  // Opens all of the output files, so that no task starts unless all can.
  Streams(const Plan& plan, const std::vector<TaskSetup>& tasks, const Voice& voice);

  // The task's standard input, output and error.
  std::array<os::Fd, 3> connect(int rank);

  void watch(os::Poller& poller);

  // Passes on what has been written so far, as if no more were to come.
  void drain();
  bool all_written() const;

  // Says what could not be written.
  Words losses() const;

 private:
  struct Destination {
    os::Fd file;
    int writers = 0;
    std::optional<Outlet> outlet{};
  };
  struct Tap {
    os::Fd pipe;
    Outlet* outlet;
    std::string label;
    std::string unfinished{};
    bool mid_line = false;
  };

  os::Fd connect_input(int rank);
  os::Fd connect_output(int rank, const std::string& name);
  bool read_tap(Tap& tap) const;

  const Plan& plan_;
  const std::vector<TaskSetup>& tasks_;
  std::map<std::string, Destination> destinations_;
  std::list<Tap> taps_;
  InputCopies input_copies_;
};

}  // namespace gpuq::step
