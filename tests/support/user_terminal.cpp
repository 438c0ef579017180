#include "support/user_terminal.h"

#include <fcntl.h>
#include <sys/ioctl.h>

#include <cstdlib>

#include "os/spawn.h"
#include "step/outlet.h"
#include "support/expect.h"

namespace gpuq::test {

UserTerminal::UserTerminal(const Lab& lab)
    : master_(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK)) {
  if (!master_ || unlockpt(master_.get()) != 0) fail_errno("cannot make a terminal");
  resize(24, 80);
  // A session's leader controls the first terminal that it opens.
  const auto line = fmt::format("exec bash --norc -i <>{} >&0 2>&0", ptsname(master_.get()));
  auto environment = lab.environment;
  environment["TERM"] = "dumb";
  shell_ = os::spawn({.program = "bash",
                      .arguments = {"bash", "-c", line},
                      .environment = environment,
                      .folder = lab.folder.path()});
  EXPECT_TRUE(shows("bash-"));
}

void UserTerminal::type(std::string_view keys) const {
  os::write_all(master_.get(), keys);
}

void UserTerminal::resize(unsigned short rows, unsigned short columns) const {
  const winsize size{rows, columns, 0, 0};
  ioctl(master_.get(), TIOCSWINSZ, &size);
}

void UserTerminal::hang_up() {
  if (!master_) return;
  if (testing::Test::HasFailure()) std::cerr << "The terminal shows:\n" << screen_ << '\n';
  master_.close();
  os::wait_for(shell_);
}

bool UserTerminal::shows(std::string_view text) {
  return eventually([&] {
    screen_ += step::read_available(master_.get()).value_or("");
    const auto at = screen_.find(text, seen_);
    if (at != std::string::npos) seen_ = at + text.size();
    return at != std::string::npos;
  });
}

}  // namespace gpuq::test
