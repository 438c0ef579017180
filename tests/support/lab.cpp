#include "support/lab.h"

#include <gtest/gtest.h>

#include "os/spawn.h"

namespace gpuq::test {

Lab::Lab() {
  environment = {
      {"PATH", build_path("bin").native() + ":" + os::variable("PATH").value_or("/usr/bin:/bin")},
      {"HOME", root_.path()},
      {"GPUQ_HOME", home()},
      {"GPUQ_MACHINE", "demo"},
  };
  // A sanitizer's report from a daemon or a supervisor has nowhere else to go.
  for (const char* name : {"ASAN_OPTIONS", "UBSAN_OPTIONS"}) {
    if (const auto value = os::variable(name)) environment[name] = *value;
  }
}

Lab::~Lab() {
  if (!std::filesystem::exists(home() / "gpuq.db")) return;
  configure("");
  const auto cleanup = shell("gpuq cancel --all --wait; gpuq daemon stop");
  EXPECT_EQ(cleanup.status, 0) << cleanup.err;
  if (testing::Test::HasFailure()) std::cerr << os::try_read_file(home() / "daemon.log").value_or("");
}

Run Lab::gpuq(Words words, std::string_view input) const {
  words.insert(words.begin(), "gpuq");
  return run(build_path("bin/gpuq"), std::move(words), input);
}

Run Lab::shell(const std::string& line, std::string_view input) const {
  return run("bash", {"bash", "-c", line}, input);
}

void Lab::configure(std::string_view toml) const {
  root_.write("home/gpuq.toml", toml);
}

Run Lab::run(const std::string& program, Words words, std::string_view input) const {
  return run_to_end({.program = program,
                     .arguments = std::move(words),
                     .environment = environment,
                     .folder = folder.path()},
                    input);
}

}  // namespace gpuq::test
