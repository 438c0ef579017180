#include "md/gromacs_symptoms.h"

#include <fmt/core.h>

#include "md/mdrun_advice.h"
#include "md/tags.h"

namespace gpuq::md::gromacs {
namespace {

bool chosen(const RunLog& log, std::string_view flag) {
  return log.command.find(flag) != std::string::npos;
}

void note_no_gpu(RunLog& log, Quote quote) {
  add_symptom(log, tags::gpu_not_detected, std::move(quote), "This GROMACS can use GPUs, but it saw none.");
}

void judge_error(RunLog& log, const Clues& clues) {
  const Line line{
      .text = log.ending_quote->text, .file = log.ending_quote->file, .number = log.ending_quote->line};
  if (line.has_any(
          {"cudaErrorMemoryAllocation", "CL_MEM_OBJECT_ALLOCATION_FAILURE", "hipErrorOutOfMemory"}) ||
      (line.has("out of memory") && log.gpus_used > 0)) {
    add_symptom(log, tags::gpu_out_of_memory, line.quote(), "GROMACS could not allocate memory on its GPU.");
  } else if (line.has("without GPU support")) {
    note_cpu_build(log, line);
  } else if (line.has_any({"no GPU is detected", "no GPU was detected", "because no GPU"})) {
    if (!find_symptom(log, tags::cpu_only_build)) note_no_gpu(log, line.quote());
  } else if (clues.unstable ||
             line.has_any({"LINCS warnings", "not finite", "potential energy is", "not well equilibrated",
                           "particles communicated to PME", "moved too far"})) {
    note_blow_up(log, clues.unstable.value_or(line.quote()));
  }
}

void judge_threads(RunLog& log, const Clues& clues) {
  if (!clues.oversubscribed) return;
  const auto cpus = count_in(Line{.text = clues.oversubscribed->text}.word_before(" logical CPU"));
  add_symptom(log, tags::oversubscribed, *clues.oversubscribed,
              "GROMACS started more threads than there are CPUs.",
              cpus ? fmt::format("To fit the CPUs, {}.", mdrun::to_fit_cpus(log, *cpus)) : "");
}

void judge_offload(RunLog& log, const Clues& clues) {
  if (clues.pme && clues.mapping_without_pme && !chosen(log, "-pme cpu")) {
    add_symptom(
        log, tags::pme_on_cpu, *clues.mapping_without_pme,
        "The input uses PME, but no GPU has a PME task, so the GPUs wait for the CPUs to do it.",
        fmt::format("To move it, {}. If the input does not allow that, GROMACS stops at once and says why.",
                    mdrun::to_offload_pme(log)));
  }
  if (!clues.cpu_update || chosen(log, "-update cpu")) return;
  const std::string cause =
      "Coordinates are updated on the CPU, so they cross to the GPU and back at every step.";
  if (clues.update_obstacle) {
    add_symptom(
        log, tags::update_on_cpu, *clues.update_obstacle, cause,
        "If the science allows, change the setting that the log names (such as `tcoupl = v-rescale` for "
        "Nose-Hoover). If not, add `-update cpu` to say that it is meant.");
  } else if (clues.gpu_can_update) {
    add_symptom(
        log, tags::update_on_cpu, *clues.cpu_update, cause,
        "Add `-update gpu` to mdrun. If the input does not allow it, GROMACS stops at once and says why.");
  }
}

void judge_gpus(RunLog& log, const Clues& clues) {
  if (log.gpus_used > 0) {
    if (!log.minimisation && !clues.rerun) judge_offload(log, clues);
    return;
  }
  if (find_symptom(log, tags::cpu_only_build) || find_symptom(log, tags::gpu_not_usable)) return;
  if (clues.refused_card && log.gpus_seen.value_or(0) == 0) {
    add_symptom(log, tags::gpu_not_usable, *clues.refused_card, "GROMACS found a GPU and turned it down.",
                clues.refused_card->text.find("unavailable") != std::string::npos
                    ? "Another process holds the card in exclusive mode. `gpuq gpus` shows which."
                    : "Use a GROMACS built for this card: name its compute capability in CMake's "
                      "`-DGMX_CUDA_TARGET_SM=`, or from 2026, `-DCMAKE_CUDA_ARCHITECTURES=`.");
  } else if (clues.undetected) {
    note_no_gpu(log, *clues.undetected);
  } else if (clues.started && log.gpus_seen > 0) {
    const bool asked = chosen(log, "-nb cpu");
    add_symptom(log, asked ? tags::no_gpu_flags : tags::gpu_not_usable, {},
                asked ? "`-nb cpu` keeps GROMACS off the GPUs that it found."
                      : "GROMACS found GPUs, and chose to use none.",
                asked ? "Remove `-nb cpu`."
                      : "Add `-nb gpu`: GROMACS then uses a GPU, "
                        "or stops and names what is in the way, such as `energygrps` in the .mdp file.");
  }
}

}  // namespace

void add_symptoms(RunLog& log, const Clues& clues) {
  if (clues.has_error) judge_error(log, clues);
  judge_threads(log, clues);
  judge_gpus(log, clues);
}

void note_cpu_build(RunLog& log, const Line& line) {
  add_symptom(log, tags::cpu_only_build, line.quote(), "This GROMACS was built without GPU support.",
              "Load or install a GPU build: one for which `gmx --version` shows `GPU support: CUDA`.");
}

void note_blow_up(RunLog& log, Quote quote) {
  const auto step =
      log.time_step > 0.004 ? fmt::format(" Its time step is {:g} fs.", *log.time_step * 1000) : "";
  add_symptom(
      log, tags::blow_up, std::move(quote), "Atoms moved too far for the integrator to follow." + step,
      "Minimise the structure (`integrator = steep`), then equilibrate it with a smaller `dt`. "
      "An all-atom system with constrained bonds takes at most `dt = 0.002`, or 0.004 with heavy hydrogens.");
}

}  // namespace gpuq::md::gromacs
