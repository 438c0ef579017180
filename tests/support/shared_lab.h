#pragma once

#include <sys/types.h>

#include <string>

#include "support/lab.h"

namespace gpuq::test {

// A real account, with a folder that nobody else can enter. Slurm's and LSF's commands are on its PATH.
class LabUser : public QueueUser {
 public:
  LabUser(const std::string& account, const Path& lab_folder);

  // Runs a bash command line, or gpuq, as this user and in `folder`.
  Run shell(const std::string& line, std::string_view input = "") const;
  Run gpuq(Words words, std::string_view input = "") const final;

  std::string name;
  uid_t uid = 0;
  gid_t gid = 0;
  Path folder;
  os::Environment environment;

 private:
  const Path& working_folder() const final { return folder; }
};

// A shared queue on the `demo` machine, wholly inside a temporary folder, for root and two of the system's
// own accounts. When it goes, its jobs are cancelled and its daemon is stopped.
class SharedLab {
  TempFolder top_;

 public:
  // Why there can be none here, for GTEST_SKIP. Empty if there can.
  static std::string obstacle();

  enum class Daemon { Started, NotYet };
  explicit SharedLab(Daemon daemon = Daemon::Started);
  SharedLab(const SharedLab&) = delete;
  SharedLab& operator=(const SharedLab&) = delete;
  ~SharedLab();

  void start_daemon() const;

  // Writes the queue's gpuq.toml.
  void configure(std::string_view toml) const;

  // Every user can enter it.
  const Path& top() const { return top_.path(); }
  Path home() const { return top_ / "home"; }

  LabUser root;
  LabUser ann;
  LabUser bob;
};

}  // namespace gpuq::test
