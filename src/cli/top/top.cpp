#include "cli/commands.h"
#include "cli/top/frame.h"
#include "cli/top/screen.h"
#include "cli/usage.h"
#include "syntax/amounts.h"

namespace gpuq::cli {
namespace {

void print_frame(const Scene& scene) {
  auto canvas = terminal_canvas();
  canvas.rows = Canvas().rows;
  for (const auto& line : draw_frame(scene, canvas)) fmt::print("{}\n", paint_line(line));
}

std::vector<Row> frame_with_hint(const Scene& scene) {
  const auto canvas = terminal_canvas();
  auto lines = draw_frame(scene, canvas);
  if (lines.size() + 2 <= canvas.rows) {
    lines.resize(canvas.rows - 1);
    lines.push_back(fit_line({{"q quits", Colour::Dim}}, canvas));
  }
  return lines;
}

void watch_scene(Scene& scene, Backend& backend, Milliseconds interval) {
  const Screen screen;
  for (auto next = os::SteadyClock::now() + interval;;) {
    Screen::show(frame_with_hint(scene));
    const auto event = screen.wait(next);
    if (event == Screen::Event::Quit) return;
    if (event == Screen::Event::Redraw) continue;
    const auto began = os::SteadyClock::now();
    refresh(scene, backend, interval);
    // A long queue takes the daemon a while to explain, and watching must leave it time to work.
    const auto took = os::SteadyClock::now() - began;
    next = began + std::max<os::SteadyClock::duration>(interval, 4 * took);
  }
}

}  // namespace

int top(const Words& words) {
  constexpr Usage usage{
      .synopsis = "top [OPTION...]",
      .about =
          "Shows the cards and their load, the running jobs with their speed and time left, and the waiting\n"
          "ones, until you press q. If the output is not a terminal, it prints them once.",
      .examples = "gpuq top\ngpuq top --interval 10s",
  };
  Seconds interval{2};
  bool once = false;
  const Options options{{"interval", 'n', "DURATION", "the time between looks (default: 2s)",
                         [&](const std::string& value) {
                           interval =
                               to_integer(value) ? Seconds(parse_count(value, 1)) : parse_duration(value);
                           if (interval < Seconds(1)) fail("give 1s or more");
                         }},
                        flag("once", 0, "print them once, even to a terminal", once)};
  if (!parse_arguments(usage, options, words).empty()) fail_usage(usage, "top takes no arguments");

  const auto backend = open_backend();
  Scene scene;
  refresh(scene, *backend, interval);
  if (once || !has_screen()) {
    print_frame(scene);
  } else {
    watch_scene(scene, *backend, interval);
  }
  return 0;
}

}  // namespace gpuq::cli
