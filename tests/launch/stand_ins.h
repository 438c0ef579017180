#pragma once

#include <fmt/core.h>

#include "support/slurm_jobs.h"

namespace gpuq::test {

// A lab whose folder `bin`, first on PATH, holds stand-ins for programs that cannot be installed.
class StandIns : public SlurmJobs {
 public:
  StandIns() { environment["PATH"].insert(0, (folder / "bin").native() + ":"); }

  // It gives `answer` when asked about itself. Otherwise it adds a line to the file `ran`: its name, each
  // argument in brackets, and the cards that it sees.
  void add(const std::string& path, std::string_view answer = "") const {
    folder.write(path, fmt::format(R"sh(#!/bin/bash
case $* in '' | -version | --version | '-h -log none') printf %s {}; exit ;; esac
echo "${{0##*/}} $(printf '[%s]' "$@") on $CUDA_VISIBLE_DEVICES" >>{}
)sh",
                                   shell_quote(answer), shell_quote((folder / "ran").native())));
  }

  // What has run since the last call.
  std::string ran() const { return shell("cat ran && rm ran").out; }
};

}  // namespace gpuq::test
