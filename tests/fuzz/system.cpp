// What the kernel, the driver, MPS, logind and another scheduler tell gpuq.

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "backend/slurm/control.h"
#include "backend/slurm/sbatch.h"
#include "config/slurm_programs.h"
#include "doctor/logout.h"
#include "fuzz/target.h"
#include "launch/remote_lanes.h"
#include "launch/terms.h"
#include "machine/architecture.h"
#include "mps/control.h"
#include "node/inquiry.h"
#include "node/slurm_job.h"
#include "os/cgroup.h"
#include "os/cgroup_limits.h"
#include "os/kernel_text.h"
#include "replay/trace.h"
#include "step/cores.h"

namespace gpuq::fuzz {
namespace {

void task_stat(std::string_view text) {
  // Whatever a process calls itself, it cannot pass for another's child or for dead.
  const auto named =
      os::task_stat_in(fmt::format("7 ({}) S 3 7 5 0 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 99 0 0\n", text), 7);
  require(named && named->name == text && !named->has_exited && named->process.parent == 3 &&
              named->process.id.start_time == 99,
          "a name changes no other field");
  const auto stat = os::task_stat_in(text, 7);
  if (!stat) fail("it is cut short");
  require(stat->process.parent >= 0 && stat->process.resident_bytes >= 0 && stat->cpu_time.count() >= 0,
          "no count is negative");
}

void kernel_figures(std::string_view text) {
  require(std::ranges::all_of(os::leading_pids(text), [](pid_t pid) { return pid >= 0; }),
          "no pid stands for a group of processes");
  require(os::labelled_bytes(text, "Pss:") >= 0, "no size is negative");
  const auto load = os::load_averages_in(text);
  require(load.one_minute >= 0 && load.runnable >= 0, "no load is negative");
  for (const int signal : {SIGHUP, SIGTERM, SIGRTMAX}) os::readiness_in(text, signal);
  os::hard_limits_in(text);
}

// The first line is of /proc/PID/cgroup, and the others are mounts.
void cgroup_place(std::string_view text) {
  const auto membership = take_line(text);
  for (const auto* controller : {"", "memory"}) os::find_cgroup(controller, membership, text);
}

void sys_file(std::string_view text) {
  os::make_private_folder("./cpu0/topology");
  for (const auto* name :
       {"memory.oom_control", "memory.limit_in_bytes", "cpu0/topology/thread_siblings_list"})
    put(name, text);
  require(os::cgroup_memory_kills(".").count >= 0, "kills can be counted");
  os::cgroup_file_lists("memory.oom_control", "memory");
  require(step::one_per_core({0}, ".") == std::vector{0}, "a CPU is in a core");
}

void card_model(std::string_view text) {
  require(architecture_of_model(text) == architecture_of_model(upper_case(text)),
          "letter case does not count");
}

void mps_answer(std::string_view text) {
  require(std::ranges::all_of(mps::pids_in(text), [](pid_t pid) { return pid > 0; }), "each is one process");
}

void logind_answer(std::string_view text) {
  for (const auto* cgroups : {"0::/user@1000.service", "0::/session-1.scope"})
    doctor::check_login(
        {.user = "ann", .cgroups = cgroups, .logind = std::string(text), .daemon_running = true});
}

void answer_to_agent(std::string_view text) {
  const auto standing = node::standing_in(text, JobId{7}).value_or(node::Standing{});
  require(standing.restarts >= 0, "restarts can be counted");
  for (const auto wait : {standing.time_left.value_or(Seconds(0)), node::kill_wait_in(text)})
    require(wait >= Seconds(0) && wait < std::chrono::years(250), "the clock can hold a wait");
}

void answer_to_order(std::string_view text) {
  cluster::job_announced_in(text);
  for (const int status : {0, 1})
    cluster::jobs_denied_in({.status = status, .complaints = cluster::complaints_in(text, "scancel")});
}

void job_variables(std::string_view text) {
  os::Environment environment;
  for (const auto& line : words_between(text, '\n'))
    environment[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
  const auto terms = launch::read_terms(environment);
  require(terms.hosts > 0 && terms.ranks > 0, "a process has a host and a rank");
  launch::devices_in(environment["CUDA_VISIBLE_DEVICES"]);
  const auto job = node::read_slurm_job(environment);
  require(job.hosts.at(0) == environment["SLURMD_NODENAME"] && job.tasks.size() == job.hosts.size(),
          "this node is first, and each has its tasks");
  require(job.memory >= 0 && job.cpus >= 0 && job.task >= 0, "no count is negative");
}

void srun_answer(std::string_view text) {
  launch::wire_up_for(md::Mpi::OpenMpi, text);
  launch::lanes_described(text, "n2", {.srun = "srun"});
}

void slurm_conf_file(std::string_view text) {
  setenv("SLURM_CONF", put("slurm.conf", text).c_str(), 1);
  slurm_cluster_name();
  unsetenv("SLURM_CONF");
}

void replay_trace(std::string_view text) {
  const auto trace = replay::parse_trace(text, "trace");
  require(std::ranges::is_sorted(trace, {}, &replay::TracedJob::submitted), "jobs arrive in order");
  require_success("CRLF is accepted", [&] {
    require(replay::parse_trace(from_windows(text), "trace") == trace, "CRLF changes nothing");
  });
}

}  // namespace

Target system_target() {
  return {"system",
          {{"stat", task_stat},
           {"figures", kernel_figures},
           {"cgroup", cgroup_place},
           {"sys", sys_file},
           {"model", card_model},
           {"mps", mps_answer},
           {"logind", logind_answer},
           {"agent", answer_to_agent},
           {"order", answer_to_order},
           {"variables", job_variables},
           {"srun", srun_answer},
           {"slurm.conf", slurm_conf_file},
           {"trace", replay_trace}}};
}

}  // namespace gpuq::fuzz
