#include "step/console.h"

#include <fcntl.h>
#include <pty.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "os/error.h"

namespace gpuq::step {
namespace {

// The kernel signals the far side only if that changes anything.
void copy_window_size(const os::Fd& master) {
  winsize size{};
  if (ioctl(STDIN_FILENO, TIOCGWINSZ, &size) == 0) ioctl(master.get(), TIOCSWINSZ, &size);
}

}  // namespace

Console::Console(bool terminal) {
  if (terminal) {
    termios settings{};
    int master = -1;
    int slave = -1;
    if (tcgetattr(STDIN_FILENO, &settings) != 0 || openpty(&master, &slave, nullptr, &settings, nullptr) != 0)
      fail_errno("cannot make a terminal");
    master_ = duplicate(os::Fd(master).get());
    far_ = duplicate(os::Fd(slave).get());
    fcntl(master_.get(), F_SETFL, O_NONBLOCK);
    copy_window_size(master_);
    typing_.emplace(duplicate(master_.get()));
  } else if (isatty(STDIN_FILENO) != 0) {
    auto pipe = os::make_pipe();
    far_ = std::move(pipe.read);
    typing_.emplace(std::move(pipe.write));
  }
}

Console::~Console() {
  while (master_ && show_output()) {
  }
  if (settings_) tcsetattr(STDIN_FILENO, TCSADRAIN, &*settings_);
}

std::array<int, 3> Console::far_side() const {
  if (master_) return {far_.get(), far_.get(), far_.get()};
  return {far_ ? far_.get() : STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO};
}

void Console::move_to_far_side() {
  const auto streams = far_side();
  for (int fd = 0; fd < 3; ++fd) dup2(streams.at(fd), fd);
  far_.close();
  master_.close();
  typing_.reset();
}

bool Console::show_output() {
  const auto text = read_available(master_.get());
  if (!text) master_.close();
  try {
    os::write_all(STDOUT_FILENO, text.value_or(""));
  } catch (const Error&) {
    return false;  // The user's terminal has gone, and SIGHUP is on its way.
  }
  return text && !text->empty();
}

void Console::watch(os::Poller& poller) {
  if (!typing_) return;
  typing_->watch(poller);
  if (master_) {
    copy_window_size(master_);
    poller.on_readable(master_.get(), [this] { show_output(); });
  }
  if (input_ended_ || !typing_->wants_more()) return;
  if (!has_the_terminal()) {
    // A shell's `fg` sends no signal to a command that is running.
    poller.wake_by(os::SteadyClock::now() + std::chrono::seconds(1));
    return;
  }
  // Keys such as Ctrl-C are for the far terminal to interpret. After a stop, the shell has undone this.
  if (termios raw{};
      master_ && tcgetattr(STDIN_FILENO, &raw) == 0 && (!settings_ || (raw.c_lflag & ISIG) != 0)) {
    if (!settings_) settings_ = raw;
    cfmakeraw(&raw);
    tcsetattr(STDIN_FILENO, TCSADRAIN, &raw);
  }
  poller.on_readable(STDIN_FILENO, [this] {
    if (!has_the_terminal()) return;
    const auto text = read_available(STDIN_FILENO);
    input_ended_ = !text;
    text ? typing_->add(*text) : typing_->finish();
  });
}

bool has_the_terminal() {
  const pid_t foreground = tcgetpgrp(STDIN_FILENO);
  return foreground < 0 ? isatty(STDIN_FILENO) != 0 : foreground == getpgrp();
}

}  // namespace gpuq::step
