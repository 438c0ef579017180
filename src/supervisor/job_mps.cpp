#include "supervisor/job_mps.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>

#include "job/pattern.h"
#include "mps/cards.h"
#include "mps/control.h"
#include "supervisor/job_environment.h"
#include "supervisor/owner.h"
#include "syntax/amounts.h"

namespace gpuq {
namespace {

// Above the numbers that scripts redirect by hand.
constexpr int lowest_lifeline = 100;

// Through a child that ends at once, while this process adopts no orphans. Gives 0 if it cannot be started.
pid_t spawn_beside_job(const os::Spawn& what, const JobRecord& job, const Confinement& confinement) {
  int adopts = 0;
  prctl(PR_GET_CHILD_SUBREAPER, &adopts);
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  auto answer = os::make_pipe();
  const pid_t child = confinement.fork_inside();
  if (child == 0) {
    try {
      become_owner(job);
      os::write_all(answer.write.get(), std::to_string(os::spawn(what)));
    } catch (const std::exception&) {
      _exit(1);
    }
    _exit(0);
  }
  answer.write.close();
  const auto pid = to_integer(os::read_all(answer.read.get()));
  os::wait_for(child);
  prctl(PR_SET_CHILD_SUBREAPER, adopts);
  return static_cast<pid_t>(pid.value_or(0));
}

}  // namespace

JobMps::JobMps(const Orders& orders, const Confinement& confinement) : given_(orders) {
  if (!orders.job.spec.mps) return;
  const auto& uuids = orders.job.allocation->gpu_uuids;
  const auto devices = split(orders.visible_devices, ',');
  if (uuids.empty()) {
    warnings_.emplace_back("the job has no GPU, so no MPS daemon is started");
  } else if (std::ranges::any_of(uuids, &std::string::empty)) {
    go_without("the driver does not show them");
  } else if (orders.sampling.probe_socket.empty()) {
    warnings_.emplace_back("the cards are simulated, so no MPS daemon is started");
  } else {
    start(mps::stable_names({devices.begin(), devices.end()}, uuids).value(), confinement);
  }
}

void JobMps::start(const Words& names, const Confinement& confinement) {
  const auto& job = given_.job;
  auto& orders = amended_.emplace(given_);
  orders.visible_devices = fmt::to_string(fmt::join(names, ","));
  const auto errors = output_path(job.spec.errors.value_or(job.spec.output), job);
  service_.emplace(os::Spawn{.program = os::this_program,
                             .arguments = {"gpuq", "keep-mps", "--errors", errors},
                             .environment = job_environment(orders, {}),
                             .folder = "/"},
                   [&](const os::Spawn& keeper) { return spawn_beside_job(keeper, job, confinement); });

  const auto state = service_->state();
  if (state == mps::Service::State::Refused) {
    refusal_ = "there is no MPS: " + service_->cause();
    return;
  }
  if (state == mps::Service::State::Absent) {
    amended_.reset();
    return go_without(service_->cause());
  }
  orders.payload.variables[mps::pipe_variable] = literal_pattern(service_->pipe_folder().native());
  lifeline_ = os::Fd(fcntl(service_->lifeline(), F_DUPFD, lowest_lifeline));
  account_ = "the job's processes share its cards through an MPS daemon of its own";
  if (orders.visible_devices != given_.visible_devices) account_ += ", so CUDA_VISIBLE_DEVICES holds UUIDs";
  if (!job.hosts.empty()) {
    warnings_.push_back(
        fmt::format("only {} has an MPS daemon; `gpuq farm --per-gpu` starts one on each node", job.host));
  }
}

void JobMps::go_without(std::string_view cause) {
  warnings_.push_back(fmt::format(
      "there is no MPS, so the job's processes take turns on its cards (time-slicing): {}", cause));
}

Words JobMps::after(Words opening_lines) const {
  if (!account_.empty()) opening_lines.push_back(account_);
  opening_lines.insert(opening_lines.end(), warnings_.begin(), warnings_.end());
  return opening_lines;
}

void JobMps::stop() {
  lifeline_.close();
  service_.reset();
}

}  // namespace gpuq
