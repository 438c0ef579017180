#include "cli/top/screen.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "os/environment.h"
#include "os/error.h"
#include "syntax/text.h"

namespace gpuq::cli {
namespace {

// The alternate screen, with no cursor and no wrapping, and back.
constexpr std::string_view take_screen = "\x1b[?1049h\x1b[?25l\x1b[?7l";
constexpr std::string_view return_screen = "\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l";

constexpr std::array fatal_signals{SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGPIPE, SIGALRM, SIGUSR1,
                                   SIGUSR2, SIGXCPU, SIGABRT, SIGSEGV, SIGBUS,  SIGFPE,  SIGILL};

// What the handlers need. They, and the functions down to `on_fatal`, make only async-signal-safe calls.
termios users_modes;
volatile std::sig_atomic_t is_taken = 0;
volatile std::sig_atomic_t stir_fd = -1;

void send(int fd, std::string_view bytes) {
  [[maybe_unused]] const auto sent = write(fd, bytes.data(), bytes.size());
}

void handle(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART | SA_NODEFER;
  sigaction(signal, &action, nullptr);
}

// In the background, the kernel stops the process here until it is brought forward.
void take_terminal() {
  tcdrain(STDOUT_FILENO);
  if (is_taken == 0) {
    tcgetattr(STDOUT_FILENO, &users_modes);
    is_taken = 1;
    send(STDOUT_FILENO, take_screen);
  }
  auto modes = users_modes;
  modes.c_lflag &= ~(ICANON | ECHO);
  modes.c_cc[VMIN] = 1;
  modes.c_cc[VTIME] = 0;
  tcsetattr(STDOUT_FILENO, TCSANOW, &modes);
}

void return_terminal() {
  if (is_taken == 0) return;
  // A process that is killed while in the background must not be stopped for this.
  handle(SIGTTOU, SIG_IGN);
  tcsetattr(STDOUT_FILENO, TCSANOW, &users_modes);
  send(STDOUT_FILENO, return_screen);
  handle(SIGTTOU, SIG_DFL);
  is_taken = 0;
}

void on_stir(int /*signal*/) {
  const int interrupted_errno = errno;
  send(stir_fd, ".");
  errno = interrupted_errno;
}

void on_suspend(int signal) {
  const int interrupted_errno = errno;
  return_terminal();
  handle(signal, SIG_DFL);
  raise(signal);
  handle(signal, on_suspend);
  on_stir(signal);
  errno = interrupted_errno;
}

void on_fatal(int signal) {
  return_terminal();
  handle(signal, SIG_DFL);
  raise(signal);
}

// One that is ignored, as under nohup, stays so.
void handle_if_default(int signal, void (*handler)(int)) {
  struct sigaction present{};
  sigaction(signal, nullptr, &present);
  if (present.sa_handler == SIG_DFL) handle(signal, handler);
}

// By its name, since ssh passes on locales that this machine may not have.
bool takes_unicode() {
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    if (const auto value = os::variable(name)) {
      const auto locale = lower_case(*value);
      return locale.find("utf-8") != std::string::npos || locale.find("utf8") != std::string::npos;
    }
  }
  return false;
}

}  // namespace

bool has_screen() {
  return isatty(STDOUT_FILENO) == 1 && os::variable("TERM").value_or("dumb") != "dumb";
}

Canvas terminal_canvas() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0) return {.unicode = takes_unicode()};
  // A serial line does not know its size.
  if (size.ws_col == 0 || size.ws_row == 0) return {80, 24, takes_unicode()};
  return {size.ws_col, size.ws_row, takes_unicode()};
}

std::string paint_line(const Row& line) {
  std::string text;
  for (const auto& cell : line) text += paint(cell.text, cell.colour);
  return text;
}

Screen::Screen() : stirred_(os::make_pipe()), has_keyboard_(isatty(STDIN_FILENO) == 1) {
  fcntl(stirred_.write.get(), F_SETFL, O_NONBLOCK);
  stir_fd = stirred_.write.get();
  for (const int signal : fatal_signals) handle_if_default(signal, on_fatal);
  handle_if_default(SIGTSTP, on_suspend);
  handle(SIGWINCH, on_stir);
  handle(SIGCONT, on_stir);
  take_terminal();
}

Screen::~Screen() {
  stir_fd = -1;
  return_terminal();
}

void Screen::show(const std::vector<Row>& lines) {
  // Each line is wiped and written at once, which does not flicker as clearing the screen would.
  std::string text = fmt::format("\x1b[{}H\x1b[J", lines.size() + 1);
  for (std::size_t at = 0; at < lines.size(); ++at)
    text += fmt::format("\x1b[{}H\x1b[K{}", at + 1, paint_line(lines[at]));
  take_terminal();  // Again, since a shell has had it if the process was stopped.
  os::write_all(STDOUT_FILENO, text);
}

Screen::Event Screen::wait(os::Instant until) const {
  std::string stirs;
  std::string keys;
  bool is_open = true;
  while (is_open && stirs.empty() && keys.empty() && os::SteadyClock::now() < until) {
    os::Poller poller;
    poller.on_readable(stirred_.read.get(), [&] { os::read_some(stirred_.read.get(), stirs); });
    if (has_keyboard_) poller.on_readable(STDIN_FILENO, [&] { is_open = os::read_some(STDIN_FILENO, keys); });
    poller.wake_by(until);
    poller.wait();
  }
  // Arrows and function keys send an escape and letters, among them F2's Q.
  const auto typed = std::string_view(keys).substr(0, keys.find('\x1b'));
  if (!is_open || typed.find_first_of("qQ\x04") != std::string_view::npos) return Event::Quit;
  return os::SteadyClock::now() < until ? Event::Redraw : Event::Timeout;
}

}  // namespace gpuq::cli
