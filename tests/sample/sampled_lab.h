#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "job/history.h"
#include "support/expect.h"
#include "support/queue_lab.h"

namespace gpuq::test {

// A lab whose jobs are sampled every second.
class SampledLab : public QueueLab {
 public:
  explicit SampledLab(const std::string& settings = "") { configure("sample_interval = '1s'\n" + settings); }

  [[nodiscard]] bool comes_to(const std::string& job, const std::string& name,
                              const std::string& value) const {
    return eventually([&] { return field(job, name) == value; });
  }

  void await_samples(const std::string& job, int count) const {
    for (int sample = 0; sample < count; ++sample) {
      const auto last = field(job, "sampled");
      if (!eventually([&] { return field(job, "sampled") != last; })) fail("job {} is not sampled", job);
    }
  }

  // Of a job that has run once.
  std::optional<JobHistory> history(const std::string& job) const {
    std::error_code has_none;
    for (const Path& file : std::filesystem::directory_iterator(home() / "histories", has_none)) {
      if (file.filename().native().starts_with(job + '-') && !file.has_extension())
        return decode_history(os::read_file(file));
    }
    return std::nullopt;
  }

  // This lab's processes that are called so in `ps`.
  std::vector<os::Process> processes_named(const std::string& name) const {
    auto found = os::all_processes();
    std::erase_if(found, [&](const os::Process& process) {
      return !os::started_with_variable(process.id.pid, "GPUQ_HOME", home().native()) ||
             os::try_read_file(fmt::format("/proc/{}/comm", process.id.pid)) != name + '\n';
    });
    return found;
  }
};

}  // namespace gpuq::test
