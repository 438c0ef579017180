#pragma once

#include <string>
#include <string_view>

#include "os/spawn.h"
#include "syntax/text.h"

namespace gpuq::test {

struct Run {
  int status = 0;
  std::string out{};
  std::string err{};
};

// Gives the program that input, and waits for it.
Run run_to_end(os::Spawn what, std::string_view input);

// Somebody who runs gpuq in a folder, with shorthand for driving a queue. Jobs go by their numbers, as text.
class QueueUser {
 public:
  virtual ~QueueUser() = default;

  // Runs `gpuq WORDS...` in that folder.
  virtual Run gpuq(Words words, std::string_view input = "") const = 0;

  // What a file there holds; empty if it does not exist.
  std::string read(const Path& file) const;

  // A job that runs a bash command line.
  std::string submit(Words options, const std::string& line) const;

  // A job that runs `before`, stays until it is let go, and then runs `after`.
  std::string submit_gated(Words options, const std::string& before = "",
                           const std::string& after = "") const;
  void await_gate(const std::string& job) const;
  void let_go(const std::string& job) const;

  // Submits a gated job, and returns once it has reached its gate.
  std::string start(Words options, const std::string& before = "", const std::string& after = "") const;

  int wait(const std::string& job) const { return gpuq({"wait", job}).status; }
  std::string output(const std::string& job) const { return read("gpuq-" + job + ".out"); }

  // The part of a command's JSON at a pointer such as "/reason/kind". A string comes without its quotes.
  std::string json(Words command, const std::string& pointer) const;
  std::string field(const std::string& job, const std::string& key) const {
    return json({"show", job}, "/" + key);
  }
  std::string state(const std::string& job) const { return field(job, "state"); }

 private:
  virtual const Path& working_folder() const = 0;
};

}  // namespace gpuq::test
