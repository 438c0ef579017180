#include "supervisor/instructions.h"

#include <utility>

#include "syntax/amounts.h"
#include "syntax/text.h"

namespace gpuq {

void Instructions::read(std::string_view line) {
  const auto words = split(line, ' ');
  const auto number = [&](std::size_t at) { return to_integer(words[at]).value_or(0); };
  cancel |= line == "cancel";
  if (constexpr std::string_view verb = "cancel-because ";
      line.starts_with(verb) && !std::exchange(cancel, true))
    cancel_cause = line.substr(verb.size());
  requeue |= line == "requeue";
  start_daemon |= line == trim(start_daemon_instruction);
  if (line == "suspend" && !suspended()) suspensions.push_back({current_time()});
  if (line == "resume" && suspended()) suspensions.back().ended = current_time();
  if (words.size() == 2 && words[0] == "time-limit") time_limit = Seconds(number(1));
  if (words.size() == 3 && words[0] == "signal") {
    signals.push_back({static_cast<int>(number(1)), static_cast<SignalTarget>(number(2))});
  }
}

std::string standing_instructions(const JobRecord& job) {
  return fmt::format("time-limit {}\n{}\n{}{}", job.spec.time_limit.value_or(Seconds(0)).count(),
                     is_suspended(job) ? "suspend" : "resume", job.cancel_requested ? "cancel\n" : "",
                     job.requeue_as ? "requeue\n" : "");
}

std::string cancel_instruction_for(std::string_view cause) {
  return fmt::format("cancel-because {}\n", cause);
}

std::string signal_instruction(JobSignal signal) {
  return fmt::format("signal {} {}\n", signal.number, static_cast<int>(signal.target));
}

}  // namespace gpuq
