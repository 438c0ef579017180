#include <fcntl.h>
#include <fmt/format.h>
#include <malloc.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "backend/choice.h"
#include "backend/daemon_client.h"
#include "backend/daemon_start.h"
#include "backend/service.h"
#include "cli/commands.h"
#include "cli/json_output.h"
#include "cli/usage.h"
#include "config/shared_folder.h"
#include "daemon/fence_survey.h"
#include "daemon/loop.h"
#include "daemon/repair.h"
#include "job/variables.h"
#include "os/affinity.h"
#include "os/limits.h"
#include "os/socket.h"
#include "syntax/amounts.h"
#include "syntax/table.h"
#include "syntax/terminal.h"

namespace gpuq::cli {
namespace {

constexpr Usage daemon_usage{
    .synopsis = "daemon status|start|stop|reload|repair|enable|disable|run [OPTION...]",
    .about =
        "Controls your daemon. Any command that needs it starts it, so this is seldom needed.\n"
        "A queue that all users share is root's to start, enable and disable.\n\n"
        "  status   say whether it is running; exit with 1 if not\n"
        "  start    start it now\n"
        "  stop     stop it; running jobs carry on, and waiting ones keep their places\n"
        "  reload   take up changed settings now; if they have a mistake, say so and keep the old ones\n"
        "  repair   check its database; keep a damaged one, and make a new one from what can be read\n"
        "  enable   keep it running through logouts and reboots, as a systemd unit\n"
        "  disable  undo that\n"
        "  run      be the daemon, in the foreground\n"
        "  release  for systemd, once it has ended: free the service's cgroup for the next daemon",
    .examples = "gpuq daemon enable\nsudo gpuq daemon enable --shared\ngpuq daemon status --json",
};

void run_daemon(const Instance& instance, bool to_log) {
  if (os::variable(job_token_variable)) fail("a daemon cannot run inside a job, with which it would end");
  // Nothing of the first caller's shell should constrain the queue. Each job brings its own settings.
  umask(077);
  prctl(PR_SET_NAME, "gpuq-daemon");
  std::filesystem::current_path("/");
  os::lift_soft_limits();
  os::unbind();
  mallopt(M_MXFAST, 0);  // Each call would pay for merging the small blocks that the last one freed.
  // Its children tell their news through sockets and files, so their exit statuses can be dropped.
  std::signal(SIGCHLD, SIG_IGN);

  if (instance.is_shared) set_up_shared_folder(instance);
  gpuq::daemon::Loop loop(instance);
  if (to_log) dup2(os::open_file(instance.log(), O_WRONLY | O_CREAT | O_APPEND).get(), STDERR_FILENO);
  loop.run();
}

Words fences_in_force(const protocol::DaemonStatus& status) {
  Words names;
  for (const auto& fence : status.fences) {
    if (!fence.means.empty()) names.push_back(fence.name);
  }
  return names;
}

void print_daemon_json(const Instance& instance, const std::optional<protocol::DaemonStatus>& status) {
  Json answer{{"running", status.has_value()},
              {"pid", status ? Json(status->pid) : Json()},
              {"shared", instance.is_shared},
              {"enabled", service_is_enabled(instance)},
              {"state_folder", instance.state.native()},
              {"settings_file", instance.settings_file.native()}};
  if (status) {
    answer.update({{"version", status->version},
                   {"machine", text_or_null(status->machine)},
                   {"running_jobs", status->running_jobs},
                   {"waiting_jobs", status->waiting_jobs},
                   {"fences", fences_in_force(*status)},
                   {"problems", status->problems}});
  } else if (const auto damage = gpuq::daemon::known_damage(instance); !damage.empty()) {
    answer["problems"] = Words{damage};
  }
  print_json(answer);
}

void print_daemon_status(const Instance& instance, const std::optional<protocol::DaemonStatus>& status) {
  std::vector<Row> rows{{"Daemon", "not running"}};
  if (status) {
    rows = {{"Daemon", fmt::format("gpuq {}, pid {}, since {}", status->version, status->pid,
                                   format_time(status->started))},
            {"Machine", status->machine.empty() ? "this one" : "simulated: " + status->machine},
            {"Jobs", fmt::format("{} running, {} waiting", status->running_jobs, status->waiting_jobs)}};
    const auto fences = fences_in_force(*status);
    rows.push_back({"Fences", fences.empty() ? "none" : fmt::format("{}", fmt::join(fences, ", "))});
    for (const auto& problem : status->problems) rows.push_back({{"Problem", Colour::Red}, problem});
  } else if (const auto damage = gpuq::daemon::known_damage(instance); !damage.empty()) {
    rows.push_back({{"Problem", Colour::Red}, damage});
  }
  if (instance.is_shared) rows.push_back({"Queue", "shared by all users"});
  const auto* remedy = instance.is_shared ? "`sudo gpuq daemon enable --shared` makes it survive a reboot"
                                          : "`gpuq daemon enable` makes it survive logout and reboot";
  rows.push_back({"Enabled", service_is_enabled(instance)
                                 ? "yes, as " + service_file(instance).filename().native()
                                 : fmt::format("no; {}", remedy)});
  rows.push_back({"State", instance.state.native()});
  rows.push_back({"Settings", instance.settings_file.native()});
  fmt::print("{}", format_table({}, rows));
}

void stop_daemon(const DaemonClient& client) {
  const auto last = client.stop();
  fmt::print("{}\n", last ? "The daemon has stopped." : "The daemon was not running.");
  if (last && last->running_jobs + last->waiting_jobs > 0) {
    fmt::print("Running jobs ({}) carry on. Waiting ones ({}) start once {} has started it again.\n",
               last->running_jobs, last->waiting_jobs,
               client.instance().is_shared ? "root" : "any gpuq command");
  }
}

void start_daemon_now(const DaemonClient& client, bool shared) {
  const auto& instance = client.instance();
  if (instance.is_shared && (shared || !client.status())) start_shared_daemon(instance);
  fmt::print("The daemon is running, as pid {}.\n", client.call(protocol::Status{}).pid);
}

void repair_database(const DaemonClient& client) {
  if (client.instance().is_shared && getuid() != 0) fail("only root can repair the shared queue");
  // A daemon that has met damage ends without a reply, and still listens for a moment.
  while (os::connect_to(client.instance().socket())) client.stop();
  const auto mask = umask(077);
  fmt::print("{}", gpuq::daemon::repair_store(client.instance()));
  umask(mask);
  start_daemon_now(client, false);
}

void enable_daemon(const DaemonClient& client) {
  for (const auto& warning : enable_service(client.instance())) tell("gpuq", "warning", warning);
  const auto last = client.stop();
  if (!start_service(client.instance())) {
    fail("systemd would not start the daemon; see `systemctl --user status {}`",
         shell_quote(service_file(client.instance()).filename().native()));
  }
  client.call(protocol::Status{});
  fmt::print("The daemon is enabled, and runs under systemd.\n");
  if (last && last->running_jobs > 0) {
    tell("gpuq", "notice", "jobs that were already running stay in the login session that started them");
  }
}

void enable_shared_daemon(const DaemonClient& client) {
  const auto& instance = client.instance();
  enable_system_service(instance);
  client.stop();
  if (!start_service(instance)) fail("systemd would not start the daemon; see `systemctl status gpuq`");
  await_daemon_start(instance);
  client.call(protocol::Status{});
  fmt::print("The shared queue is enabled, and every user's commands now go to it. Its settings are in {}.\n",
             instance.settings_file.native());
}

void disable_shared_daemon(const DaemonClient& client) {
  const auto& instance = client.instance();
  if (getuid() != 0) fail("only root can disable the shared queue");
  if (const auto status = client.status(); status && status->running_jobs + status->waiting_jobs > 0)
    fail("the shared queue still has jobs; wait for them, or cancel them, first");
  disable_service(instance);
  client.stop();
  std::filesystem::remove(instance.shared_mark());
  fmt::print(
      "The shared queue is disabled, and each user's commands go to their own again. "
      "Its records stay in {}.\n",
      instance.state.native());
}

void control_daemon(const std::string& verb, const DaemonClient& client, bool shared) {
  const auto& instance = client.instance();
  if (verb == "start") {
    start_daemon_now(client, shared);
  } else if (verb == "repair") {
    repair_database(client);
  } else if (verb == "stop") {
    stop_daemon(client);
  } else if (verb == "reload") {
    client.call(protocol::Reload{});
    fmt::print("The settings in {} are in force.\n", printable(instance.settings_file.native()));
  } else if (verb == "enable" && instance.is_shared) {
    enable_shared_daemon(client);
  } else if (verb == "disable" && instance.is_shared) {
    disable_shared_daemon(client);
  } else if (verb == "enable") {
    enable_daemon(client);
  } else if (verb == "disable") {
    fmt::print("{}\n", disable_service(instance) ? "The daemon is disabled: it no longer starts at boot."
                                                 : "The daemon was not enabled.");
  } else {
    fail_usage(daemon_usage, fmt::format("the daemon cannot '{}'", verb));
  }
}

}  // namespace

int daemon(const Words& words) {
  bool json = false;
  bool to_log = false;
  bool shared = false;
  const Options options{
      flag("json", 0, "with status: print JSON", json),
      flag("shared", 0, "with enable, start or run, as root: one queue for all users", shared),
      flag("log", 0, "with run: once started, write to daemon.log in the state folder", to_log)};
  const auto operands = parse_arguments(daemon_usage, options, words);
  if (operands.size() > 1) fail_usage(daemon_usage, "name one thing to do");
  const auto verb = operands.empty() ? "status" : operands[0];
  if (json && verb != "status") fail_usage(daemon_usage, "--json goes only with status");
  if (to_log && verb != "run") fail_usage(daemon_usage, "--log goes only with run");
  if (shared && verb != "enable" && verb != "start" && verb != "run")
    fail_usage(daemon_usage, "--shared goes only with enable, start and run");
  if ((verb == "start" || verb == "enable" || verb == "reload" || verb == "repair") && !shared &&
      uses_slurm())
    fail(
        "jobs go to the cluster's Slurm, which needs no daemon; "
        "GPUQ_BACKEND=local runs them on this machine");

  if (verb == "release") {
    gpuq::daemon::release_service_cgroup();
    return 0;
  }
  const DaemonClient client(shared ? Instance::shared_from_environment() : Instance::from_environment());
  const auto& instance = client.instance();
  if (verb == "status") {
    const auto status = client.status();
    (json ? print_daemon_json : print_daemon_status)(instance, status);
    return status ? 0 : 1;
  }
  if (verb == "run") {
    run_daemon(instance, to_log);
  } else {
    control_daemon(verb, client, shared);
  }
  return 0;
}

}  // namespace gpuq::cli
