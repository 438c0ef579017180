#pragma once

#include <string>

#include "os/environment.h"
#include "support/files.h"
#include "support/queue_user.h"
#include "syntax/text.h"

namespace gpuq::test {

// A private gpuq instance on the `demo` machine, driven through the built binary as a user would.
// When it goes, its jobs are cancelled and its daemon is stopped.
class Lab : public QueueUser {
 public:
  Lab();
  Lab(const Lab&) = delete;
  Lab& operator=(const Lab&) = delete;
  ~Lab() override;

  Run gpuq(Words words, std::string_view input = "") const final;

  // Runs a bash command line in `folder`, with gpuq on its PATH.
  Run shell(const std::string& line, std::string_view input = "") const;

  // Writes the instance's gpuq.toml.
  void configure(std::string_view toml) const;

  Path home() const { return root_ / "home"; }

  TempFolder folder;
  os::Environment environment;

 private:
  const Path& working_folder() const final { return folder.path(); }
  Run run(const std::string& program, Words words, std::string_view input) const;

  TempFolder root_;
};

}  // namespace gpuq::test
