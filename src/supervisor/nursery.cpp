#include "supervisor/nursery.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <iterator>

#include "os/error.h"
#include "os/passing.h"
#include "os/signals.h"
#include "os/socket.h"
#include "os/spawn.h"

namespace gpuq {
namespace {

// The nursery's last argument. Each supervisor writes its job's label over it, for those who read `ps`.
constexpr const char* room_for_job_number = "each-job-as-it-starts";

// For which a job that is starting need not share a CPU with the forking of the next spare, unless that is
// wanted.
constexpr Milliseconds head_start{5};
constexpr Milliseconds for_ever{-1};

// With this, the nursery looks up the C library's functions once, and not each of its children again.
constexpr const char* bind_now_variable = "LD_BIND_NOW";

// What one message carries.
enum Parcel { ParcelOrders, ParcelListener, ParcelLeases };

void show_in_process_list(const JobRecord& job) {
  char* argument = program_invocation_name;
  for (int before = 0; before < 2; ++before) argument += std::strlen(argument) + 1;
  static const auto room = std::strlen(argument);  // Before the first label shortens it.
  std::fill_n(argument, room, '\0');
  fmt::format_to_n(argument, room, "{}", label_of(job));
}

NewSupervisor become_supervisor(std::vector<os::Fd> parcel) {
  prctl(PR_SET_NAME, "gpuq-supervisor");
  NewSupervisor self{
      unpack_orders(os::read_all(parcel.at(ParcelOrders).get())),
      std::move(parcel.at(ParcelListener)),
      {std::make_move_iterator(parcel.begin() + ParcelLeases), std::make_move_iterator(parcel.end())}};
  for (const auto& lease : self.leases) self.orders.leases.push_back(lease.get());
  show_in_process_list(self.orders.job);
  return self;
}

// Nothing if the daemon has gone instead.
std::optional<NewSupervisor> stand_by(const os::Fd& channel, os::Fd until_taken) {
  prctl(PR_SET_NAME, "gpuq-spare");
  std::signal(SIGCHLD, SIG_DFL);
  setsid();
  auto parcel = os::receive_descriptors(channel);
  until_taken.close();
  if (parcel.empty()) return std::nullopt;
  return become_supervisor(std::move(parcel));
}

// Until there is a message, or the other side has gone.
void await_word(const os::Fd& channel, Milliseconds patience) {
  pollfd news{channel.get(), POLLIN, 0};
  poll(&news, 1, static_cast<int>(patience.count()));
}

bool daemon_has_gone(const os::Fd& channel) {
  char first = 0;
  return recv(channel.get(), &first, 1, MSG_PEEK | MSG_DONTWAIT) == 0;
}

}  // namespace

// So that a daemon that has stopped leaves only its jobs behind.
Nursery::~Nursery() {
  if (!channel_ || shutdown(channel_.get(), SHUT_WR) != 0) return;
  await_word(channel_, Seconds(1));
}

void Nursery::start_supervisor(std::string_view packed_orders, const os::Fd& listener,
                               const std::vector<os::Fd>& leases) {
  const auto packed = os::memory_file(packed_orders);
  std::vector parcel{packed.get(), listener.get()};
  for (const auto& lease : leases) parcel.push_back(lease.get());
  if (pass_to_veteran(parcel)) return;
  // One that fails to take it is given up, so that the next job does not wait for it too.
  if (auto channel = std::move(channel_); channel && os::send_descriptors(channel, parcel)) {
    channel_ = std::move(channel);
    return;
  }
  start_process();
  if (!os::send_descriptors(channel_, parcel)) fail("the process that starts supervisors ended at once");
}

bool Nursery::pass_to_veteran(const std::vector<int>& parcel) {
  while (!veterans_.empty()) {
    const auto veteran = std::move(veterans_.back());
    veterans_.pop_back();
    if (os::send_descriptors(veteran, parcel)) return true;
  }
  return false;
}

void Nursery::start_process() {
  auto [ours, theirs] = os::socket_pair(SOCK_SEQPACKET);
  channel_ = std::move(ours);
  // A thousand jobs may start in one turn, and fill the socket. But a nursery that hangs must not hang the
  // daemon.
  const timeval patience{.tv_sec = 5, .tv_usec = 0};
  setsockopt(channel_.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  auto environment = os::current_environment();
  environment[bind_now_variable] = "1";
  os::spawn({.program = os::this_program,
             .arguments = {"gpuq", "supervise", room_for_job_number},
             .descriptors = {{STDIN_FILENO, theirs.get()}, {STDERR_FILENO, STDERR_FILENO}},
             .environment = environment});
}

std::optional<NewSupervisor> raise_supervisors() {
  int type = 0;
  socklen_t size = sizeof type;
  if (getsockopt(STDIN_FILENO, SOL_SOCKET, SO_TYPE, &type, &size) != 0 || type != SOCK_SEQPACKET)
    fail("`gpuq supervise` is for the daemon to run");
  const os::Fd channel(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
  dup2(os::open_file("/dev/null", O_RDONLY).get(), STDIN_FILENO);
  prctl(PR_SET_NAME, "gpuq-nursery");
  unsetenv(bind_now_variable);
  std::signal(SIGCHLD, SIG_IGN);

  while (!daemon_has_gone(channel)) {
    auto taken = os::make_pipe();
    const pid_t spare = fork();
    if (spare < 0) fail_errno("cannot start a supervisor");
    if (spare == 0) {
      taken.read.close();
      return stand_by(channel, std::move(taken.write));
    }
    taken.write.close();
    os::read_all(taken.read.get());
    await_word(channel, head_start);
  }
  return std::nullopt;
}

std::optional<NewSupervisor> stay_as_veteran(const os::Fd& daemon) {
  os::unblock_signals();  // One that was meant for the last job must not reach the next.
  shutdown(daemon.get(), SHUT_WR);
  await_word(daemon, for_ever);
  auto parcel = os::receive_descriptors(daemon);
  if (parcel.empty()) return std::nullopt;
  return become_supervisor(std::move(parcel));
}

}  // namespace gpuq
