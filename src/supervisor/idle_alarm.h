#pragma once

#include <string>

#include "sample/recorder.h"
#include "supervisor/orders.h"

namespace gpuq {

// Tells a job's owner of its idle cards, once, and has the job cancelled if the settings say so. It needs no
// daemon.
class IdleAlarm {
 public:
  explicit IdleAlarm(const Orders& orders) : orders_(orders) {}

  void check(const sample::Recorder& recorder);

 private:
  void announce(const char* event, const std::string& news) const;

  const Orders& orders_;
  bool warned_ = false;
  bool cancelled_ = false;
};

}  // namespace gpuq
