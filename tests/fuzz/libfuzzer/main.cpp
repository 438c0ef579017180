// libFuzzer's way in. scripts/fuzz runs it in a target's own folder, with GPUQ_FUZZ_TARGET set.

#include <fcntl.h>
#include <sanitizer/common_interface_defs.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdint>
#include <ctime>

#include "fuzz/seeds.h"
#include "os/environment.h"
#include "os/error.h"
#include "os/write_fence.h"
#include "syntax/amounts.h"

namespace gpuq::fuzz {
namespace {

// libFuzzer's own limit goes by the wall clock, which on a busy machine can only tell of a wait with no end.
constexpr int cpu_seconds_for_an_input = 10;

const Target* chosen = nullptr;

// An input can name files, as `include` and --export-file do. With Landlock, it can open none outside.
void stay_in(const Path& folder) {
  constexpr long create_ruleset = 444;
  constexpr long add_rule = 445;
  constexpr std::uint64_t run_read_and_write = 0x1fff;
  constexpr std::uint64_t read = 0xc;
  struct [[gnu::packed]] Rule {
    std::uint64_t rights;
    std::int32_t folder;
  };
  // This starts the program that will name the frames of a crash.
  std::array<char, 256> name{};
  __sanitizer_symbolize_pc(__builtin_return_address(0), "%f", name.data(), name.size());

  const os::Fd fence(
      static_cast<int>(syscall(create_ruleset, &run_read_and_write, sizeof run_read_and_write, 0)));
  if (!fence) fail_errno("fuzzing needs Landlock");
  for (const auto& [path, rights] : {std::pair(folder, run_read_and_write), {"/proc/self", read}}) {
    const auto opened = os::open_file(path, O_PATH);
    const Rule rule{rights, opened.get()};
    if (syscall(add_rule, fence.get(), 1, &rule, 0) != 0) fail_errno("cannot allow {}", path.native());
  }
  if (!os::enter_write_fence(fence)) fail_errno("cannot use Landlock");
}

// libFuzzer takes SIGUSR1 as the word to print its figures and end.
void end_after(std::int64_t cpu_seconds) {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGUSR1;
  timer_t timer{};
  const itimerspec when{.it_interval = {}, .it_value = {.tv_sec = cpu_seconds, .tv_nsec = 0}};
  if (timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) != 0 ||
      timer_settime(timer, 0, &when, nullptr) != 0)
    fail_errno("cannot set a timer");
}

void prepare() {
  const auto name = os::variable("GPUQ_FUZZ_TARGET").value_or("");
  const auto target = std::ranges::find(targets(), name, &Target::name);
  if (target == targets().end()) fail("there is no target '{}'; see docs/fuzzing.md", name);
  chosen = &*target;
  end_after(to_integer(os::variable("GPUQ_FUZZ_SECONDS").value_or("")).value_or(0));
  std::signal(SIGPROF, [](int) { std::abort(); });

  const auto folder = std::filesystem::current_path();
  std::filesystem::remove_all("scratch");
  for (const auto* part : {"scratch", "corpus"}) os::make_private_folder(folder / part);
  int number = 0;
  for (const auto& inputs : {seeds_of(*chosen), finds_of(*chosen)}) {
    for (const auto& input : inputs) os::write_file(fmt::format("corpus/seed-{}", ++number), input);
  }
  stay_in(folder);
  settle_in(folder / "scratch");
}

}  // namespace
}  // namespace gpuq::fuzz

// NOLINTBEGIN(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  gpuq::fuzz::prepare();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const itimerval patience{.it_interval = {}, .it_value = {gpuq::fuzz::cpu_seconds_for_an_input, 0}};
  setitimer(ITIMER_PROF, &patience, nullptr);
  gpuq::fuzz::feed(*gpuq::fuzz::chosen, {data, size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
