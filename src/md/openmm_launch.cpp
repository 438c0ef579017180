#include <algorithm>

#include "md/asking.h"
#include "md/command.h"
#include "md/launch_plan.h"
#include "md/openmm.h"
#include "md/phrases.h"

namespace gpuq::md::openmm {
namespace {

std::optional<std::string> script_of(const Words& command, const Path& folder) {
  const auto script = std::ranges::find_if(command, [](const auto& word) { return word.ends_with(".py"); });
  if (script == command.end()) return std::nullopt;
  if (script != command.begin() && !program_name(command).starts_with("python")) return std::nullopt;
  return read_start_of(folder / *script);
}

}  // namespace

// OpenMM is a library, so it is known by the script that imports it.
bool recognises(const Words& command, const Path& folder) {
  const auto script = script_of(command, folder).value_or("");
  return std::ranges::any_of(split(script, '\n'), [](std::string_view line) {
    line = trim(line);
    return (line.starts_with("import ") || line.starts_with("from ")) && mentions(line, {"openmm"});
  });
}

std::optional<std::string> read_input(const Subject& subject) {
  return script_of(subject.command, ".");
}

// The script chooses its platform and devices, so only its text can show waste.
LaunchPlan plan(const Subject& subject, const Seat& seat) {
  auto plan = plan_any_program(subject, seat);
  suggest("OPENMM_CPU_THREADS", std::to_string(threads_for_each(plan.processes, seat)), seat, plan);
  const auto script = subject.input.value_or("");
  plan.wants_gpu = mentions(script, {"'CUDA'", "\"CUDA\"", "'OpenCL'", "\"OpenCL\""});
  if (!plan.gpus && plan.processes == 1 && !mentions(script, {"DeviceIndex"})) {
    plan.gpus = std::min(seat.gpus, 1);
    plan.why_fewer = "the script names no DeviceIndex property, such as \"0,1\". Set it, or ask for one GPU.";
  }
  return plan;
}

}  // namespace gpuq::md::openmm
