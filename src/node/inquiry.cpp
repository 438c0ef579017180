#include "node/inquiry.h"

#include <cstdint>
#include <utility>

#include "config/slurm_programs.h"
#include "os/capture.h"
#include "os/error.h"
#include "syntax/amounts.h"
#include "syntax/slurm_values.h"
#include "syntax/text.h"

namespace gpuq::node {
namespace {

// Empty if there is no answer.
std::string ask_slurm(const char* name, Words words) {
  constexpr Seconds patience{10};
  const auto program = find_slurm_program(name);
  if (!program) return "";
  words.insert(words.begin(), *program);
  auto environment = os::current_environment();
  std::erase_if(environment, [](const auto& variable) { return variable.first.starts_with("SQUEUE_"); });
  try {
    const auto answer = os::capture(words, patience, environment);
    return answer.status == 0 ? answer.output : "";
  } catch (const Error&) {
    return "";
  }
}

// Slurm keeps these in 16 bits.
std::optional<int> small_number(std::string_view text) {
  const auto number = to_integer(text).value_or(-1);
  return std::in_range<std::uint16_t>(number) ? std::optional(static_cast<int>(number)) : std::nullopt;
}

// "0:41", "2:00:00" or "1-02:00:00". A limit that has passed leaves "INVALID".
std::optional<Seconds> time_left_in(std::string_view text) {
  if (text == "INVALID") return Seconds(0);
  const auto colon = text.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  // Apart, since a time limit is read in whole minutes.
  const auto minutes = read_slurm_time(std::string(text.substr(0, colon)) + ":00");
  return minutes.value_or(Seconds(0)) + Seconds(small_number(text.substr(colon + 1)).value_or(0));
}

}  // namespace

std::optional<Standing> ask_standing(JobId job) {
  return standing_in(ask_slurm("squeue", {"--noheader", "--states=all", fmt::format("--jobs={}", job),
                                          "--Format=JobID:|,State:|,RestartCnt:|,TimeLeft:|,Reason:|"}),
                     job);
}

Seconds ask_kill_wait() {
  return kill_wait_in(ask_slurm("scontrol", {"show", "config"}));
}

std::optional<Standing> standing_in(std::string_view answer, JobId job) {
  const auto id = fmt::format("{}", job);
  // An array's last task has the array's number, which stands for the others too.
  for (const auto line : split(answer, '\n')) {
    const auto fields = split(line, '|');
    if (fields.size() < 5 || fields[0] != id) continue;
    return Standing{.running = fields[1] == "RUNNING" || fields[1] == "SUSPENDED" || fields[1] == "STOPPED",
                    .timed_out = fields[4] == "TimeLimit",
                    .restarts = small_number(fields[2]).value_or(0),
                    .time_left = time_left_in(fields[3])};
  }
  return std::nullopt;
}

Seconds kill_wait_in(std::string_view settings) {
  constexpr int slurms_default = 30;
  for (const auto line : split(settings, '\n')) {
    if (!line.starts_with("KillWait ")) continue;
    const auto value = trim(line.substr(line.find('=') + 1));  // "30 sec"
    return Seconds(small_number(value.substr(0, value.find(' '))).value_or(slurms_default));
  }
  return Seconds(slurms_default);
}

}  // namespace gpuq::node
