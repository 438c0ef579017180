#include "node/requeue.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "config/slurm_programs.h"
#include "job/variables.h"
#include "launch/remote_lanes.h"
#include "node/inquiry.h"
#include "os/capture.h"
#include "os/error.h"
#include "os/program.h"
#include "os/spawn.h"
#include "syntax/amounts.h"

namespace gpuq::node {
namespace {

constexpr Seconds scontrol_patience{60};
constexpr int most_requeue_tries = 5;

os::Captured call_scontrol(Words words) {
  words.insert(words.begin(), find_slurm_program("scontrol").value_or("scontrol"));
  try {
    return os::capture(words, scontrol_patience);
  } catch (const Error& error) {
    return {1, error.what()};
  }
}

// Slurm would tell of every segment's start.
void end_mail_about_starts(const JobRecord& job) {
  const auto& mail = job.spec.mail;
  if (!mail || !mail->begin || !job.earlier_runs.empty()) return;
  Words types;
  for (const auto& [wanted, type] :
       {std::pair(mail->end, "END"), {mail->end || mail->fail, "FAIL"}, {mail->timeout, "TIME_LIMIT"}}) {
    if (wanted) types.emplace_back(type);
  }
  if (!types.empty() && mail->each_task && job.array) types.emplace_back("ARRAY_TASKS");
  if (types.empty()) types = {"NONE"};
  call_scontrol({"update", "JobId=" + label_of(job), fmt::format("MailType={}", fmt::join(types, ","))});
}

std::string milliseconds_until(os::Instant moment) {
  return std::to_string(std::chrono::ceil<Milliseconds>(moment - os::SteadyClock::now()).count());
}

}  // namespace

std::vector<os::Process> step_processes(const std::string& token) {
  const auto node = os::variable("SLURMD_NODENAME").value_or("");
  auto all = os::all_processes();
  std::erase_if(all, [&](const os::Process& process) {
    return !os::started_with_variable(process.id.pid, job_token_variable, token) ||
           !os::started_with_variable(process.id.pid, "SLURMD_NODENAME", node);
  });
  return all;
}

std::optional<os::ProcessId> halt_other_nodes(const JobRecord& job, const Path& book,
                                              const stages::HaltOrders& orders) {
  const auto srun = find_slurm_program("srun");
  if (job.hosts.size() < 2 || !srun) return std::nullopt;
  auto words = launch::whole_node_step(*srun, {job.hosts.begin() + 1, job.hosts.end()});
  words.insert(words.end(), {os::program_path(), "halt", job.token, book, std::to_string(orders.own_signal),
                             milliseconds_until(orders.patience), milliseconds_until(orders.deadline)});
  const auto started = os::find_process(os::spawn({words.front(), words, {{STDERR_FILENO, STDERR_FILENO}}}));
  return started ? std::optional(started->id) : std::nullopt;
}

int halt_this_node(const Words& arguments) {
  if (arguments.size() != 5) fail("`gpuq halt` is for a job's agent to run");
  const auto number = [&](std::size_t at) { return to_integer(arguments[at]).value_or(0); };
  const auto now = os::SteadyClock::now();
  stages::Halt halt(stages::StageBook(arguments[1]), [&] { return step_processes(arguments[0]); },
                    {.own_signal = static_cast<int>(number(2)),
                     .patience = now + Milliseconds(number(3)),
                     .deadline = now + Milliseconds(number(4))});
  while (halt.has_more_to_wait_for()) std::this_thread::sleep_for(Milliseconds(50));
  halt.finish();
  return 0;
}

bool requeue_self(const JobRecord& job, int restarts) {
  end_mail_about_starts(job);
  for (int tries = 1;; ++tries) {
    if (const auto standing = ask_standing(job.id)) {
      if (standing->restarts > restarts) return true;
      if (!standing->running && !standing->timed_out) return false;
    }
    // By its task's name, since the number of an array's last task stands for them all.
    const auto answer = call_scontrol({"requeue", label_of(job)});
    if (answer.status == 0) return true;
    if (tries == most_requeue_tries) fail("Slurm would not requeue it: {}", trim(answer.output));
    std::this_thread::sleep_for(Seconds(tries));
  }
}

}  // namespace gpuq::node
