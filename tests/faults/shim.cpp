// Preloaded into gpuq by the fault campaign. It counts the steps of each kind of process, and at a chosen one
// waits while the campaign does its harm. It also shifts the wall clock and fails syncs. See trap.py.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <ctime>

namespace {

enum Role { Daemon, Supervisor, Starter, Client, Nobody };

// In a file that the campaign and all of a queue's processes have mapped.
struct Controls {
  using Number = std::atomic<long long>;
  Number victim;       // A Role.
  Number fatal_step;   // Below zero for all.
  Number clock_shift;  // Seconds.
  Number syncs_to_fail;
  Number failures;  // Calls that met a full disk or a failed sync.
  Number hides_cgroups;
  std::array<Number, Nobody> steps;
};

Controls* controls = nullptr;
Role own_role = Nobody;
pid_t own_pid = 0;
sockaddr_un campaign{AF_UNIX, {}};
thread_local bool is_calling_campaign = false;
int pages_in_a_row = 0;
bool is_looking = false;  // For a job's processes, by their variables. That counts as one step.

bool same(const char* one, const char* other) {
  return std::strcmp(one, other) == 0;
}

bool is_client(int argc, char** argv) {
  return argc > 1 && same(program_invocation_short_name, "gpuq") &&
         (same(argv[1], "submit") || same(argv[1], "cancel") || same(argv[1], "scontrol"));
}

// The others say what they are by the names that they take.
Role role_named(const char* name) {
  if (same(name, "gpuq-daemon")) return Daemon;
  const bool supervises =
      same(name, "gpuq-supervisor") || same(name, "gpuq-spare") || same(name, "gpuq-nursery");
  return supervises ? Supervisor : Nobody;
}

[[gnu::constructor]] void attach(int argc, char** argv) {
  const char* path = std::getenv("FAULT_CONTROLS");
  const int file = path != nullptr ? open(path, O_RDWR | O_CLOEXEC) : -1;
  if (file < 0) return;
  own_role = is_client(argc, argv) ? Client : Nobody;
  own_pid = getpid();
  std::strncpy(&campaign.sun_path[1], std::getenv("FAULT_LAB"), sizeof campaign.sun_path - 2);
  void* mapped = mmap(nullptr, sizeof(Controls), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  if (mapped != MAP_FAILED) controls = static_cast<Controls*>(mapped);
}

// A supervisor's child is the job's first process, until it execs.
Role current_role() {
  if (own_role == Nobody || getpid() == own_pid) return own_role;
  return own_role == Supervisor && getppid() == own_pid ? Starter : Nobody;
}

void await_campaign(const char* call) {
  is_calling_campaign = true;
  const int line = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const auto size = offsetof(sockaddr_un, sun_path) + 1 + std::strlen(&campaign.sun_path[1]);
  if (connect(line, reinterpret_cast<sockaddr*>(&campaign), size) == 0) {
    send(line, call, std::strlen(call), MSG_NOSIGNAL);
    char nothing = 0;
    TEMP_FAILURE_RETRY(recv(line, &nothing, 1, 0));
  }
  close(line);
  is_calling_campaign = false;
}

void step(const char* call) {
  if (controls == nullptr || is_calling_campaign) return;
  is_looking = same(call, "look");
  // SQLite writes dozens of pages in a row. Before them and among them are the two places that differ.
  pages_in_a_row = same(call, "pwrite64") ? pages_in_a_row + 1 : 0;
  if (pages_in_a_row > 1 && pages_in_a_row != 4) return;
  const auto role = current_role();
  if (role == Nobody) return;
  const auto number = ++controls->steps[role];
  if (role == controls->victim && (controls->fatal_step == number || controls->fatal_step < 0))
    await_campaign(call);
}

[[gnu::destructor]] void last_step() {
  step("exit");
}

using Arguments = std::array<long, 6>;

const char* as_text(long argument) {
  return reinterpret_cast<const char*>(argument);  // NOLINT(performance-no-int-to-ptr)
}

// The error with which the call is to fail, if any.
int before(const char* call, const Arguments& arguments) {
  if (controls == nullptr) return 0;
  if (same(call, "prctl") && static_cast<int>(arguments[0]) == PR_SET_NAME) {
    own_role = role_named(as_text(arguments[1]));
    own_pid = getpid();
  }
  const bool only_reads = std::strncmp(call, "open", 4) == 0 &&
                          (arguments[same(call, "openat") ? 2 : 1] & (O_CREAT | O_TRUNC)) == 0;
  if (!only_reads) step(call);
  if (same(call, "open") && !is_looking && std::strstr(as_text(arguments[0]), "/environ") != nullptr)
    step("look");
  if (same(call, "mkdir") && controls->hides_cgroups != 0) {
    const auto* path = as_text(arguments[0]);
    if (std::strstr(path, "/sys/fs/cgroup") == path) return EACCES;
  }
  if ((same(call, "fsync") || same(call, "fdatasync")) && controls->syncs_to_fail > 0) {
    --controls->syncs_to_fail;
    ++controls->failures;
    return EIO;
  }
  return 0;
}

long pass_on(const char* call, void*& real, const Arguments& arguments) {
  if (real == nullptr) real = dlsym(RTLD_NEXT, call);
  if (const int error = before(call, arguments)) {
    errno = error;
    return -1;
  }
  const auto [a, b, c, d, e, f] = arguments;
  const long result = reinterpret_cast<long (*)(long, ...)>(real)(a, b, c, d, e, f);
  if (controls != nullptr && static_cast<int>(result) == -1 && errno == ENOSPC) ++controls->failures;
  return result;
}

}  // namespace

// Each of these takes at most six integers or pointers, which travel in registers whatever their types.
#define STEP(call)                                                                        \
  extern "C" long step_##call(long a, long b, long c, long d, long e, long f) asm(#call); \
  long step_##call(long a, long b, long c, long d, long e, long f) {                      \
    static void* real = nullptr;                                                          \
    return pass_on(#call, real, {a, b, c, d, e, f});                                      \
  }

// clang-format off
STEP(open) STEP(open64) STEP(openat) STEP(write) STEP(writev) STEP(pwrite) STEP(pwrite64) STEP(ftruncate64)
STEP(fsync) STEP(fdatasync) STEP(flock)
STEP(mkdir) STEP(mkdirat) STEP(link) STEP(linkat) STEP(symlink) STEP(rename) STEP(renameat) STEP(renameat2)
STEP(unlink) STEP(unlinkat) STEP(remove) STEP(rmdir)
STEP(bind) STEP(listen) STEP(connect) STEP(send) STEP(sendmsg) STEP(poll) STEP(ppoll)
STEP(posix_spawn) STEP(posix_spawnp) STEP(fork) STEP(setsid) STEP(chdir) STEP(execve) STEP(execvp) STEP(execvpe)
STEP(prctl) STEP(kill) STEP(waitpid) STEP(wait4) STEP(shutdown)
STEP(syscall)  // gpuq's way to clone3 and pidfd_send_signal.

extern "C" int shifted_clock(clockid_t clock, timespec* now) asm("clock_gettime");
// clang-format on

int shifted_clock(clockid_t clock, timespec* now) {
  static void* real = nullptr;
  if (real == nullptr) real = dlsym(RTLD_NEXT, "clock_gettime");
  const int result = reinterpret_cast<decltype(&shifted_clock)>(real)(clock, now);
  if (controls != nullptr && clock == CLOCK_REALTIME) now->tv_sec += controls->clock_shift;
  return result;
}
