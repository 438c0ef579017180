#pragma once

#include <gtest/gtest.h>

#include <optional>

#include "support/expect.h"
#include "support/shared_lab.h"

namespace gpuq::test {

class InSharedLab : public testing::Test {
 protected:
  void SetUp() override {
    if (const auto why = SharedLab::obstacle(); !why.empty()) GTEST_SKIP() << why;
    lab.emplace();
  }

  std::optional<SharedLab> lab;
};

// What a command line printed on either stream, and then its exit status on a line of its own.
inline std::string said(const LabUser& user, const std::string& line) {
  return user.shell("exec 2>&1; " + line + "; echo $?").out;
}

}  // namespace gpuq::test
