#include "backend/service.h"

#include "backend/service_text.h"
#include "support/expect.h"
#include "support/lab.h"

namespace gpuq::test {
namespace {

TEST(Service, SystemdAcceptsTheUnitWhateverThePaths) {
  const Lab lab;
  if (lab.shell("command -v systemd-analyze").status != 0) GTEST_SKIP() << "this needs systemd-analyze";
  const auto program = lab.folder.write("50%h off/caf\xc3\xa9 $HOME/gpuq", "#!/bin/sh\n");
  const Instance instance{.state = "/a b/\"c\"\nUser=root", .is_private = true};
  const auto unit = user_service_text(instance, program);
  EXPECT_THAT(unit, Not(HasSubstr("\nUser=")));
  lab.folder.write("gpuq.service", unit);
  const auto verdict =
      lab.shell("chmod -x gpuq.service; systemd-analyze verify --recursive-errors=no ./gpuq.service");
  EXPECT_EQ(verdict.status, 0) << verdict.err;
}

TEST(Service, EachInstanceHasAUnitOfItsOwn) {
  EXPECT_NE(service_file({.state = "/a/b", .is_private = true}),
            service_file({.state = "/a-b", .is_private = true}));
  EXPECT_NE(service_file({}), service_file({.machine = "demo"}));
}

}  // namespace
}  // namespace gpuq::test
