#include <algorithm>

#include "backend/choice.h"
#include "backend/daemon_client.h"
#include "backend/service.h"
#include "backend/slurm/slurm_backend.h"
#include "cli/commands.h"
#include "cli/json_output.h"
#include "cli/usage.h"
#include "config/settings.h"
#include "daemon/repair.h"
#include "doctor/cards.h"
#include "doctor/cluster.h"
#include "doctor/disks.h"
#include "doctor/fences.h"
#include "doctor/logout.h"
#include "doctor/mps.h"
#include "doctor/programs.h"
#include "doctor/sharing.h"
#include "machine/look.h"
#include "os/error.h"
#include "os/program.h"
#include "syntax/paragraph.h"
#include "syntax/sharing_text.h"
#include "syntax/table.h"
#include "syntax/terminal.h"

namespace gpuq::cli {
namespace {

using gpuq::doctor::Check;
using gpuq::doctor::Checks;
using gpuq::doctor::Verdict;

Checks check_daemon(const std::optional<protocol::DaemonStatus>& status, bool is_shared) {
  Checks checks;
  if (!status) return checks;
  for (const auto& problem : status->problems) {
    checks.push_back(
        {"daemon", Verdict::Problem, problem,
         "Put that right, and the queue goes on by itself. daemon.log in the state folder has more."});
  }
  if (status->version != GPUQ_VERSION) {
    checks.push_back(
        {"daemon", Verdict::Advice,
         fmt::format("The daemon is gpuq {}, and this is {}.", status->version, GPUQ_VERSION),
         is_shared ? "As root, run `systemctl restart gpuq`. Jobs carry on."
                   : "Run `gpuq daemon stop`. Jobs carry on, and the next command starts this version."});
  }
  return checks;
}

Checks check_drains(const MachineUse& use) {
  Checks checks;
  const auto add = [&](const std::string& what, const Drain& drain, const std::string& operand) {
    checks.push_back({"drain", Verdict::Advice, fmt::format("{} is {}", what, drain_text(drain)),
                      fmt::format("`gpuq resume{}` lets jobs start there again.", operand)});
  };
  if (use.drain) add("The machine", *use.drain, "");
  for (std::size_t card = 0; card < use.gpus.size(); ++card) {
    if (const auto& drain = use.gpus[card].drain)
      add(fmt::format("GPU {}", card), *drain, fmt::format(" {}", card));
  }
  return checks;
}

Checks examine(const Instance& instance) {
  namespace doctor = gpuq::doctor;
  Checks all;
  // A doctor is called when things are broken, so one failure must not hide the other findings.
  const auto add = [&](const char* topic, const char* fix, const std::function<Checks()>& check) {
    try {
      std::ranges::move(check(), std::back_inserter(all));
    } catch (const std::exception& error) {
      all.push_back({topic, Verdict::Problem, error.what(), fix});
    }
  };

  bool has_gpus = false;
  if (uses_slurm()) {
    SlurmSettings slurm;
    add("settings", "Correct that file.", [&] {
      slurm = read_settings(instance.settings_file).slurm;
      return doctor::check_shared_disks(doctor::look_at_disk(cluster::shared_folder(instance, slurm)),
                                        doctor::look_at_disk(os::program_path().parent_path()));
    });
    add("cluster", "If that is no mistake of yours, tell the cluster's administrator.", [&] {
      const auto cluster = open_backend()->cluster().value();
      has_gpus = std::ranges::any_of(cluster.nodes, [](const NodeUse& node) { return !node.gpus.empty(); });
      return doctor::check_cluster(cluster, slurm);
    });
    add("engines", "Check PATH.",
        [&] { return doctor::check_software(doctor::look_at_software(), has_gpus); });
    return all;
  }
  add("driver", "Correct or unset GPUQ_MACHINE, if it is set.", [&] {
    const auto snapshot = look_at_machine(instance.machine);
    has_gpus = !snapshot.machine.simulated() && !snapshot.machine.gpus.empty();
    return doctor::check_cards(snapshot, doctor::has_nvidia_hardware());
  });
  add("engines", "Check PATH.", [&] { return doctor::check_software(doctor::look_at_software(), has_gpus); });
  if (has_gpus) add("mps", "Check PATH.", [] { return Checks{doctor::check_mps(doctor::look_at_mps())}; });
  add("state", "Point GPUQ_HOME at a folder of yours.", [&] {
    auto disk = doctor::look_at_disk(instance.state);
    disk.writable |= instance.is_shared;  // It is root that writes there.
    return Checks{doctor::check_state_disk(disk)};
  });
  add("settings", "Correct that file. Until then a queue keeps the last good settings, if it has any.", [&] {
    Checks checks;
    for (const auto& folder : read_settings(instance.settings_file).scratch)
      checks.push_back(doctor::check_scratch_disk(doctor::look_at_disk(folder)));
    return checks;
  });
  if (const auto damage = gpuq::daemon::known_damage(instance); !damage.empty())
    all.push_back({"database", Verdict::Problem, damage, "Run `gpuq daemon repair`."});
  std::optional<pid_t> daemon;
  add("daemon", "See daemon.log in the state folder.", [&] {
    const auto status = DaemonClient(instance).status();
    if (status) daemon = status->pid;
    auto checks = check_daemon(status, instance.is_shared);
    std::ranges::move(doctor::check_fences(status ? std::optional(status->fences) : std::nullopt),
                      std::back_inserter(checks));
    return checks;
  });
  if (daemon) {
    add("drain", "See daemon.log in the state folder.",
        [&] { return check_drains(DaemonClient(instance).call(protocol::Inspect{})); });
  }
  if (instance.is_shared) {
    add("shared", "Tell an administrator.",
        [&] { return doctor::check_sharing(instance, daemon.has_value()); });
    return all;
  }
  add("logout", "Run `gpuq daemon enable`.",
      [&] { return doctor::check_login(doctor::look_at_login(daemon, service_is_enabled(instance))); });
  return all;
}

Cell verdict_cell(Verdict verdict) {
  switch (verdict) {
    case Verdict::Problem: return {"problem", Colour::Red};
    case Verdict::Advice: return {"advice", Colour::Yellow};
    case Verdict::Fine: break;
  }
  return {"ok", Colour::Green};
}

void print_checks(const Checks& checks, std::size_t problems) {
  constexpr std::size_t text_width = 76;
  std::vector<Row> rows;
  for (const auto& check : checks) {
    const auto first = rows.size();
    for (auto& line : wrapped(check.text, text_width)) rows.push_back({"", "", std::move(line)});
    for (auto& line : wrapped(check.fix.empty() ? "" : "Fix: " + check.fix, text_width))
      rows.push_back({"", "", {std::move(line), Colour::Bold}});
    rows.at(first)[0] = verdict_cell(check.verdict);
    rows.at(first)[1] = check.topic;
  }
  fmt::print("{}\n{} found.\n", format_table({}, rows),
             problems == 0 ? "No problem" : count_of(problems, "problem"));
}

void print_checks_json(const Checks& checks, std::size_t problems) {
  auto list = Json::array();
  for (const auto& check : checks) {
    list.push_back({{"topic", check.topic},
                    {"verdict", verdict_cell(check.verdict).text},
                    {"text", check.text},
                    {"fix", text_or_null(check.fix)}});
  }
  print_json({{"problems", problems}, {"checks", list}});
}

}  // namespace

int doctor(const Words& words) {
  constexpr Usage usage{
      .synopsis = "doctor [--json]",
      .about =
          "Checks the driver, the cards, the MD programs and MPI on PATH, "
          "the queue's disks, the fences around\n"
          "jobs, and whether logging out would end them. It changes nothing, and exits with 1 on a problem.",
      .examples = "module load gromacs; gpuq doctor",
  };
  bool json = false;
  if (!parse_arguments(usage, {json_flag(json)}, words).empty())
    fail_usage(usage, "doctor takes no arguments");
  const auto checks = examine(Instance::from_environment());
  const auto problems = std::ranges::count(checks, Verdict::Problem, &Check::verdict);
  (json ? print_checks_json : print_checks)(checks, problems);
  return problems == 0 ? 0 : 1;
}

}  // namespace gpuq::cli
