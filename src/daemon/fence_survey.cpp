#include "daemon/fence_survey.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <functional>

#include "job/units.h"
#include "os/affinity.h"
#include "os/cgroup.h"
#include "os/cgroup_limits.h"
#include "os/environment.h"
#include "os/error.h"
#include "os/process.h"
#include "os/random.h"
#include "syntax/amounts.h"

namespace gpuq::daemon {
namespace {

// A unified group that hands out controllers may hold no process itself, so the daemon, the supervisors and
// the probes live in this one below it.
constexpr const char* staff_cgroup = "gpuq-daemon";

// Each round moves those that the last one's processes had started meanwhile.
constexpr int most_moving_rounds = 5;

// A supervisor may have started this daemon from the staff's group.
std::optional<Path> unified_home() {
  const auto own = os::own_cgroup();
  return own && own->filename() == staff_cgroup ? own->parent_path() : own;
}

// The root of the hierarchy is the whole machine's, and it alone may hold processes as well.
bool is_whole_machine(const Path& group) {
  return access((group / "cgroup.type").c_str(), F_OK) != 0;
}

bool is_stranger(pid_t pid) {
  const auto process = os::find_process(pid);
  if (!process) return pid == 0;  // One in another pid namespace is listed as 0.
  return process->parent != getpid() &&
         !os::try_read_file(fmt::format("/proc/{}/comm", pid)).value_or("gpuq").starts_with("gpuq");
}

void vacate(const Path& home) {
  for (int round = 0; round < most_moving_rounds; ++round) {
    const auto members = os::direct_cgroup_members(home);
    if (members.empty()) return;
    if (std::ranges::any_of(members, is_stranger))
      fail("the daemon shares the cgroup {} with other programs", home.native());
    if (!os::make_cgroup(home / staff_cgroup) && errno != EEXIST)
      fail_errno("cannot make a cgroup in {}", home.native());
    for (const pid_t pid : members)
      os::write_cgroup_file(home / staff_cgroup / "cgroup.procs", std::to_string(pid));
  }
  fail("the daemon cannot move out of the cgroup {}", home.native());
}

Path site_of_controller(const char* controller, bool is_expected) {
  if (const auto v1 = os::own_cgroup(controller)) return *v1;
  const auto home = unified_home();
  if (!home) fail("no cgroup hierarchy with the {} controller is mounted", controller);
  if (os::cgroup_file_lists(*home / "cgroup.subtree_control", controller)) return *home;
  if (!os::cgroup_file_lists(*home / "cgroup.controllers", controller) ||
      access((*home / "cgroup.subtree_control").c_str(), W_OK) != 0 ||
      (is_whole_machine(*home) && !is_expected))
    fail("the {} controller is not delegated to the daemon's cgroup, {}", controller, home->native());
  if (!is_whole_machine(*home)) vacate(*home);
  os::set_cgroup_file(*home / "cgroup.subtree_control", fmt::format("+{}", controller));
  return *home;
}

Path proven(const Path& site, const std::function<void(const Path&)>& set_up) {
  const auto trial = site / ("gpuq-trial-" + os::random_token());
  if (!os::make_cgroup(trial)) fail_errno("cannot make a cgroup in {}", site.native());
  try {
    set_up(trial);
  } catch (const Error&) {
    os::remove_cgroup(trial);
    throw;
  }
  os::remove_cgroup(trial);
  return site;
}

Path site_for_cores(bool is_expected) {
  return proven(site_of_controller("cpuset", is_expected),
                [](const Path& group) { os::limit_cgroup_cpus(group, format_ranges(os::allowed_cpus())); });
}

Path site_for_memory(bool is_expected) {
  return proven(site_of_controller("memory", is_expected),
                [](const Path& group) { os::limit_cgroup_memory(group, gibibyte); });
}

// A hybrid host offers both ways.
Path site_for_gpus(bool /*is_expected*/) {
  const auto close_a_card = [](const Path& group) { os::close_cgroup_devices(group, nvidia_major, {0}); };
  const auto home = unified_home();
  try {
    if (const auto v1 = os::own_cgroup("devices")) return proven(*v1, close_a_card);
  } catch (const Error&) {
    if (!home) throw;
  }
  if (!home) fail("no cgroup hierarchy that can filter devices is mounted");
  return proven(*home, close_a_card);
}

// The unified hierarchy serves best, unless it is too old to kill and there is a freezer.
Path site_for_members() {
  std::vector<Path> usable;
  for (const auto& site : {unified_home(), os::own_cgroup("freezer")}) {
    bool can_kill = false;
    try {
      if (!site) continue;
      usable.push_back(proven(*site, [&](const Path& group) {
        can_kill = !os::is_unified_cgroup(group) || access((group / "cgroup.kill").c_str(), F_OK) == 0;
      }));
    } catch (const Error&) {
      continue;
    }
    if (can_kill) return *site;
  }
  return usable.empty() ? Path() : usable.front();
}

bool has_delegated_subtree() {
  const auto home = unified_home();
  return home && !is_whole_machine(*home) && !os::own_cgroup("memory");
}

struct FenceKind {
  const char* name;
  std::string FenceSites::* site;
  Path (*find_site)(bool is_expected);
  const char* in_v1;
  const char* in_v2;
};

constexpr auto fence_kinds = std::to_array<FenceKind>({
    {core_fence, &FenceSites::cores, site_for_cores, "a cgroup v1 cpuset", "a cgroup v2 cpuset"},
    {memory_fence, &FenceSites::memory, site_for_memory, "a cgroup v1 limit", "a cgroup v2 limit"},
    {gpu_fence, &FenceSites::gpus, site_for_gpus, "a cgroup v1 device list", "a cgroup v2 device filter"},
});

// Nobody asked a personal queue for fences, so it takes only those that renumber nothing and that were
// handed to it.
bool is_wanted(std::string_view name, const FenceWishes& wishes) {
  if (wishes.names) return std::ranges::count(*wishes.names, name) > 0;
  return wishes.is_shared || name == core_fence || (name == memory_fence && has_delegated_subtree());
}

std::string way_to_get(std::string_view name, const FenceWishes& wishes) {
  if (geteuid() == 0) {
    return fmt::format(
        "Run `gpuq daemon enable{}`, which gives the daemon a cgroup of its own. "
        "In a container, it needs cgroups that it can write to.",
        wishes.is_shared ? " --shared" : "");
  }
  if (name == gpu_fence || os::own_cgroup("memory"))
    return "That takes root here: have an administrator run `gpuq daemon enable --shared`.";
  if (name == memory_fence) return "Run `gpuq daemon enable`.";
  return "Run `gpuq daemon enable`. An administrator must also put `Delegate=cpu cpuset memory pids` under "
         "[Service] with `systemctl edit user@.service`.";
}

FenceStatus survey_one(const FenceKind& kind, const FenceWishes& wishes, FenceSites& sites) {
  const std::string name = kind.name;
  if (name == core_fence && !wishes.bind)
    return {.name = name, .obstacle = "the setting `bind` is false", .fix = "Remove that setting."};
  if (!is_wanted(name, wishes)) {
    const bool asking_is_enough = wishes.names || geteuid() == 0;
    return {.name = name,
            .obstacle = wishes.names ? "the setting `fences` leaves it out" : "this is a personal queue",
            .fix = asking_is_enough ? fmt::format(R"(List "{}" in the setting `fences`.)", name)
                                    : way_to_get(name, wishes)};
  }
  FenceStatus status{.name = name, .expected = wishes.names || wishes.is_shared};
  try {
    const auto site = kind.find_site(status.expected);
    sites.*kind.site = site;
    status.means = os::is_unified_cgroup(site) ? kind.in_v2 : kind.in_v1;
  } catch (const Error& error) {
    status.obstacle = error.what();
    status.fix = way_to_get(name, wishes);
  }
  return status;
}

}  // namespace

FenceSurvey survey_fences(const FenceWishes& wishes) {
  FenceSurvey survey;
  for (const auto& kind : fence_kinds) survey.statuses.push_back(survey_one(kind, wishes, survey.sites));
  survey.sites.members = site_for_members();
  return survey;
}

void release_service_cgroup() {
  if (!os::variable("SERVICE_RESULT"))
    fail("`gpuq daemon release` is for systemd to run, as the service's ExecStopPost");
  const auto own = os::own_cgroup();
  if (!own || own->filename() != ".control") return;
  for (const char* change : {"-cpuset", "-memory"})
    os::write_cgroup_file(own->parent_path() / "cgroup.subtree_control", change);
}

}  // namespace gpuq::daemon
