#include "stages/halt.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "md/command.h"
#include "os/signals.h"
#include "stages/script_stages.h"

namespace gpuq::stages {
namespace {

bool is_stage_of_kind(os::ProcessId process, std::string_view kind) {
  return os::started_with_variable(process.pid, stage_variable, kind);
}

bool runs_to_its_end(const os::Process& process) {
  return is_stage_of_kind(process.id, whole_run_stage) || is_stage_of_kind(process.id, command_stage);
}

// They carry the ranks' output and their last words to MPI, or their work to a card, so they must run on, and
// they would pass a signal on.
bool serves_ranks(const os::Process& process) {
  const auto name = os::read_process_file(process.id.pid, "comm");
  return std::ranges::any_of(
      split("mpirun mpiexec orte prte hydra_ srun slurmstepd charmrun gpuq-step gpuq-mps nvidia-cuda-mps",
            ' '),
      [&](std::string_view launcher) { return name.starts_with(launcher); });
}

// By its executable, since a script's process has the script's name.
bool is_shell_process(const os::Process& process) {
  std::error_code gone;
  const auto program = std::filesystem::read_symlink(fmt::format("/proc/{}/exe", process.id.pid), gone);
  return is_shell(program.filename().native());
}

bool is_gpuq_process(const os::Process& process) {
  std::error_code gone;
  return std::filesystem::equivalent(fmt::format("/proc/{}/exe", process.id.pid), "/proc/self/exe", gone);
}

bool is_ready_for(int signal, os::ProcessId process) {
  return os::readiness_for(signal, process.pid) == os::Readiness::CatchesOrIgnores;
}

}  // namespace

Halt::Halt(StageBook book, ProcessList processes, HaltOrders orders)
    : book_(std::move(book)), processes_(std::move(processes)), orders_(orders) {}

bool Halt::has_more_to_wait_for() {
  const auto all = processes_();
  const auto programs = orders_.own_signal == 0 ? md_programs(all) : own_programs(all);
  hold_script(all, programs);
  bool is_saving = false;
  bool saves_by_itself = false;
  for (const auto& [process, signal] : programs) {
    programs_.insert(process);
    (signal == 0 ? saves_by_itself : is_saving) = true;
    // mdrun would die of it while it sets up, and a second would hurry it.
    const bool is_due = signal != 0 && (orders_.own_signal != 0 || is_ready_for(signal, process));
    const bool has_had_it = orders_.was_signalled && signal == SIGTERM;
    if (is_due && signalled_.insert(process).second && !has_had_it) os::send_signal(process, signal);
  }
  const auto now = os::SteadyClock::now();
  if (is_saving) return now < orders_.deadline;
  const auto is_working = [&](const os::Process& each) {
    return !held_.contains(each.id) && !is_gpuq_process(each) && runs_to_its_end(each);
  };
  return now < orders_.patience &&
         ((saves_by_itself && awaits_saving()) || std::ranges::any_of(all, is_working));
}

std::vector<Halt::Program> Halt::md_programs(const std::vector<os::Process>& all) {
  const auto running = md::EngineProcesses().among(all);
  look_for_stray(book_, running, true);
  std::vector<Program> programs;
  for (const auto& invocation : running) {
    const auto* resumer = md::resumer_of(invocation.engine);
    for (const auto process : invocation.processes) {
      if (resumer != nullptr && !is_stage_of_kind(process, whole_run_stage))
        programs.push_back({process, resumer->stop_signal});
    }
  }
  // A program that is ending shows no command line, but has yet to close its files.
  for (const auto process : signalled_) {
    if (os::is_alive(process)) programs.push_back({process, SIGTERM});
  }
  return programs;
}

// Those that are prepared for the signal; failing that, a shell that traps it; failing that, all.
std::vector<Halt::Program> Halt::own_programs(const std::vector<os::Process>& all) {
  if (!chosen_) {
    std::map<int, std::vector<Program>> by_claim;
    for (const auto& process : all) {
      if (serves_ranks(process) || is_gpuq_process(process)) continue;
      const bool is_ready = is_ready_for(orders_.own_signal, process.id);
      by_claim[(is_ready ? 0 : 2) + (is_shell_process(process) ? 1 : 0)].push_back(
          {process.id, orders_.own_signal});
    }
    chosen_ = by_claim.empty() ? std::vector<Program>{} : by_claim.begin()->second;
  }
  std::erase_if(*chosen_, [](const Program& program) { return !os::is_alive(program.process); });
  return *chosen_;
}

// What waits for the programs is their ancestors, and under Slurm's srun, shells that are not.
void Halt::hold_script(const std::vector<os::Process>& all, const std::vector<Program>& programs) {
  std::map<pid_t, pid_t> parents;
  for (const auto& process : all) parents[process.id.pid] = process.parent;
  std::vector<pid_t> own;
  std::set<pid_t> ancestors;
  for (const auto& program : programs) {
    own.push_back(program.process.pid);
    for (auto pid = own.back(); parents.contains(pid) && ancestors.insert(parents[pid]).second;)
      pid = parents[pid];
  }
  for (const auto& helper : os::descendants(all, own)) own.push_back(helper.id.pid);
  for (const auto& process : all) {
    if (held_.contains(process.id) || std::ranges::count(own, process.id.pid) > 0) continue;
    const bool waits =
        ancestors.contains(process.id.pid) || (is_shell_process(process) && !runs_to_its_end(process));
    if (!waits || serves_ranks(process)) continue;
    os::send_signal(process.id, SIGSTOP);
    held_.insert(process.id);
  }
}

// Until each running stage has saved once more, after which it has the least to lose.
bool Halt::awaits_saving() {
  bool awaits = false;
  for (const auto& note : book_.notes()) {
    const auto* resumer = md::resumer_of(note.engine);
    if (resumer == nullptr || resumer->stop_signal != 0 || note.complete || !os::is_alive(note.process))
      continue;
    const auto steps = resumer->saved(note.stage).steps;
    awaits |= steps_before_.emplace(note.name, steps).first->second == steps;
  }
  return awaits;
}

void Halt::finish() {
  // Parents first, so that none is left to see a child go. A gpuq here may be about to become a program.
  for (const auto& process : processes_()) {
    if (is_shell_process(process) || (is_gpuq_process(process) && !serves_ranks(process)))
      os::send_signal(process.id, SIGKILL);
  }
  for (const auto* doomed : {&held_, &programs_}) {
    for (const auto process : *doomed) os::send_signal(process, SIGKILL);
  }
  // Once a rank has ended with an error, as a stopped mdrun does, a SIGTERM crashes Open MPI's launcher.
  for (const auto& process : processes_()) {
    const auto name = os::read_process_file(process.id.pid, "comm");
    if (name.starts_with("mpirun") || name.starts_with("mpiexec")) os::send_signal(process.id, SIGKILL);
  }
}

std::optional<std::string> look_for_stray(const StageBook& book, const std::vector<md::Invocation>& running,
                                          bool is_halting) {
  for (const auto& [engine, command, folder, devices, processes] : running) {
    const auto process = processes.front();
    if (md::resumer_of(engine) == nullptr || md::has_flag(command, {"-h", "-version", "--version"})) continue;
    const bool is_known = is_stage_of_kind(process, engine) || is_stage_of_kind(process, whole_run_stage) ||
                          (!is_halting && is_stage_of_kind(process, command_stage));
    // One that is ending has no environment left to show.
    if (is_known || !os::started_with_variable(process.pid, book_variable, book.folder().native()) ||
        book.stray())
      continue;
    auto cause = fmt::format(
        "`{}` was started where gpuq could not see it, and would start from zero again. "
        "Put `gpuq stage` in front of it.",
        shell_join(command));
    book.mark_stray(cause);
    return cause;
  }
  return std::nullopt;
}

}  // namespace gpuq::stages
