#include "doctor/programs.h"

#include <fmt/format.h>

#include <algorithm>

#include "md/asking.h"

namespace gpuq::doctor {
namespace {

Words libraries_missing_from(const Path& program) {
  Words missing;
  const auto listing = md::is_compiled(program) ? md::ask({"ldd", program}).value_or("") : "";
  for (const auto line : split(listing, '\n')) {
    if (line.ends_with("=> not found")) missing.emplace_back(trim(line.substr(0, line.find("=>"))));
  }
  return missing;
}

std::string title_of(const Program& program) {
  const auto& build = program.build;
  return fmt::format("{}{}{} ({})", program.engine->title, build.version.empty() ? "" : " ", build.version,
                     build.program.native());
}

bool has_gpu_build(const Software& software, const md::Engine* engine) {
  return std::ranges::any_of(software.programs, [&](const Program& each) {
    return each.engine == engine && each.build.gpu == true;
  });
}

Check check_program(const Program& program, const Software& software, bool machine_has_gpus) {
  const std::string topic(program.engine->name);
  const auto title = title_of(program);
  const auto& build = program.build;
  if (!program.missing_libraries.empty()) {
    return {topic, Verdict::Problem,
            fmt::format("{} cannot start without {}.", title, fmt::join(program.missing_libraries, ", ")),
            "Load the modules that it was built with, or add their folders to LD_LIBRARY_PATH."};
  }
  if (!build.gpu && program.engine->question == nullptr)
    return {topic, Verdict::Fine, fmt::format("{} is installed. It was not asked about GPUs.", title)};
  if (!build.gpu) {
    return {topic, Verdict::Advice, fmt::format("{} did not say whether it can use a GPU.", title),
            "Start it by hand, to see whether it runs."};
  }
  if (*build.gpu) {
    return {
        topic, Verdict::Fine,
        fmt::format("{} can use GPUs{}{}.", title, build.gpu_support.empty() ? "" : ": ", build.gpu_support)};
  }
  if (has_gpu_build(software, program.engine))
    return {topic, Verdict::Fine, fmt::format("{} is for CPUs alone.", title)};
  return {topic, machine_has_gpus ? Verdict::Problem : Verdict::Advice,
          fmt::format("{} was built without GPU support, so it would leave a job's cards idle.", title),
          fmt::format("Put a GPU build first on PATH: {}. Until then, ask for no GPU.",
                      program.engine->gpu_build)};
}

std::string launcher_text(const md::MpiLauncher& launcher) {
  return fmt::format("{} ({}{}{})", launcher.program.native(), name_of(launcher.mpi),
                     launcher.version.empty() ? "" : " ", launcher.version);
}

std::optional<Check> check_launcher(const Program& program, const std::optional<md::MpiLauncher>& mpirun) {
  if (program.build.mpi != true) return std::nullopt;
  const auto library = name_of(program.build.library.value_or(md::MpiLibrary{}).mpi);
  if (!program.launcher) {
    return Check{
        "mpi", Verdict::Problem,
        fmt::format("{} uses {}, and has no launcher to start several ranks.", title_of(program), library),
        "Put that MPI's mpirun on PATH."};
  }
  if (!mpirun || md::can_start(mpirun->mpi, program.launcher->mpi)) return std::nullopt;
  return Check{"mpi", Verdict::Advice,
               fmt::format("{} uses {}. Under {}, each rank would run the whole simulation by itself.",
                           title_of(program), library, launcher_text(*mpirun)),
               fmt::format("Start it with `gpuq launch`, or with {}.", program.launcher->program.native())};
}

}  // namespace

Software look_at_software() {
  Software software{.mpirun = md::find_mpi_launcher()};
  for (const auto& engine : md::engines()) {
    for (const auto& path : md::installed_programs(engine)) {
      Program program{&engine, md::inspect_build(&engine, path), libraries_missing_from(path)};
      if (program.build.mpi == true) program.launcher = md::find_mpi_launcher(program.build.library);
      software.programs.push_back(std::move(program));
    }
  }
  return software;
}

Checks check_software(const Software& software, bool machine_has_gpus) {
  Checks checks;
  if (software.programs.empty()) {
    checks.push_back({"engines", Verdict::Advice, "No MD program is on PATH, so none was checked.",
                      "Load its module, or source GMXRC or amber.sh, and run this again."});
  }
  for (const auto& program : software.programs)
    checks.push_back(check_program(program, software, machine_has_gpus));

  const auto before = checks.size();
  for (const auto& program : software.programs) {
    if (auto check = check_launcher(program, software.mpirun)) checks.push_back(std::move(*check));
  }
  if (checks.size() == before) {
    checks.push_back({"mpi", Verdict::Fine,
                      software.mpirun
                          ? fmt::format("The launcher on PATH is {}.", launcher_text(*software.mpirun))
                          : "No launcher is on PATH, and no program here needs that."});
  }
  return checks;
}

}  // namespace gpuq::doctor
