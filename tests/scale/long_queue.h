#pragma once

#include <gtest/gtest.h>

#include "backend/local.h"
#include "store/store.h"
#include "support/queue_lab.h"

namespace gpuq::test {

// A daemon whose listings take many slices. Jobs 1 to 1500 have finished, the later ones first, and as many
// again are held. Those with odd numbers are ana's and the others bo's, and job N is called "Run" + N % 100.
class LongQueue : public testing::Test {
 protected:
  static constexpr std::int64_t half = 1500;

  LongQueue() {
    os::make_private_folder(lab.home());
    fill();
    lab.gpuq({"daemon", "start"});
  }

  QueueLab lab;
  const Time now = current_time();
  std::unique_ptr<Backend> queue =
      local_backend({.state = lab.home(), .is_private = true, .machine = "demo"});

 private:
  void fill() const {
    Store store(lab.home() / "gpuq.db");
    for (int id = 1; id <= 2 * half; ++id) {
      JobRecord job{.user = id % 2 == 1 ? "ana" : "bo",
                    .spec = {.name = fmt::format("Run{}", id % 100), .command = std::string(1000, 'c')},
                    .state = id <= half ? JobState::Cancelled : JobState::Held,
                    .submitted = now - std::chrono::hours(1)};
      // Many end at the same moment, so that slices and pages part between such jobs.
      if (id <= half) job.outcome = {.state = job.state, .ended = now - Seconds((id - 1) / 250)};
      store.add(job, {}, std::to_string(id));
    }
    store.commit();
  }
};

}  // namespace gpuq::test
