#include "cli/install.h"

#include <algorithm>
#include <set>

#include "cli/usage.h"
#include "os/error.h"
#include "os/file.h"
#include "os/program.h"
#include "os/spawn.h"
#include "syntax/terminal.h"

namespace gpuq::cli {
namespace {

constexpr Usage install_usage{
    .synopsis = "install [OPTION...] FOLDER [WHAT...]",
    .about =
        "Makes links to this program in FOLDER, for scripts that set their own PATH. WHAT is `site` (the\n"
        "default: the tools of an LSF GPU site), `lsf`, `slurm`, `all`, or one command, such as `elim.gpu`.\n"
        "It never replaces a file that is not gpuq's. To uninstall, delete the links.",
    .examples = "sudo gpuq install /usr/local/bin\nsudo gpuq install /usr/local/bin site lsf",
};

Words link_names_for(const std::string& what, const Families& families) {
  Words names;
  Words choices{"all"};
  for (const auto& [family, members] : families) {
    if (what == "all" || what == family_names.of(family))
      names.insert(names.end(), members.begin(), members.end());
    if (std::ranges::count(members, command_behind(what)) > 0 && Path(what).filename() == what) return {what};
    choices.emplace_back(family_names.of(family));
    choices.insert(choices.end(), members.begin(), members.end());
  }
  if (names.empty())
    fail_usage(install_usage, fmt::format("'{}' cannot be installed.{}", what, did_you_mean(what, choices)));
  return names;
}

// A link left by a gpuq that has since moved counts too.
bool is_link_to_gpuq(const Path& file) {
  std::error_code dangling;
  return is_symlink(file) &&
         (read_symlink(file).filename() == "gpuq" || equivalent(file, os::this_program, dangling));
}

// Relative within one tree, which can then be moved whole.
Path link_target(const Path& folder, const Path& program) {
  const auto top = [](const Path& path) { return *path.relative_path().begin(); };
  const bool same_tree = folder.has_relative_path() && top(folder) == top(program);
  return same_tree ? program.lexically_relative(folder) : program;
}

// By way of another name, so that a job that calls the command just then still finds it.
void place_link(const Path& link, const Path& target) {
  const Path fresh = link.native() + ".gpuq-new";
  std::error_code error;
  create_directories(link.parent_path(), error);
  if (!error && is_link_to_gpuq(fresh)) remove(fresh, error);
  if (!error) create_symlink(target, fresh, error);
  if (!error) rename(fresh, link, error);
  if (error) {
    fail("cannot make {}: {}{}", link.native(), error.message(),
         error == std::errc::permission_denied ? "; use sudo, or a folder of your own" : "");
  }
}

void warn_of_namesakes(const std::set<std::string>& names) {
  const auto search_path = os::variable("PATH").value_or("");
  std::set<Path> searched;
  for (const auto folder : split(search_path, ':')) {
    // /bin is often a link to /usr/bin, and both are on PATH.
    std::error_code missing;
    if (!searched.insert(std::filesystem::canonical(folder.empty() ? "." : folder, missing)).second) continue;
    for (const auto& name : names) {
      const auto other = os::find_program(name, folder, ".");
      if (other && !is_link_to_gpuq(*other))
        tell("gpuq", "warning",
             fmt::format("there is also {}; the order of PATH decides which runs", other->native()));
    }
  }
}

void warn_if_private(const Path& program) {
  for (Path part = program; part.has_relative_path(); part = part.parent_path()) {
    if ((status(part).permissions() & std::filesystem::perms::others_exec) != std::filesystem::perms::none)
      continue;
    return tell("gpuq", "warning",
                fmt::format("other users cannot follow the links into {}; "
                            "for them, copy gpuq to a public folder and run `install` from the copy",
                            part.native()));
  }
}

}  // namespace

std::string command_behind(const std::string& link_name) {
  return link_name.starts_with("elim.") ? "elim" : link_name;
}

int install(const Words& words, const Families& families) {
  bool quiet = false;
  auto operands = parse_arguments(install_usage, {flag("quiet", 'q', "print only errors", quiet)}, words);
  if (operands.empty() || operands[0].empty()) fail_usage(install_usage, "name the folder for the links");
  if (operands.size() == 1) operands.emplace_back(family_names.of(Family::Site));

  const Path folder = weakly_canonical(std::filesystem::absolute(operands[0]));
  std::set<std::string> names;
  for (auto what = operands.begin() + 1; what != operands.end(); ++what) {
    for (const auto& name : link_names_for(*what, families)) names.insert(name);
  }
  for (const auto& name : names) {
    const Path file = folder / name;
    if (exists(symlink_status(file)) && !is_link_to_gpuq(file)) {
      fail("{} is not gpuq's, so nothing was installed. Move it away, or name only the other commands.",
           file.native());
    }
  }

  const Path program = os::program_path();
  for (const auto& name : names) place_link(folder / name, link_target(folder, program));
  if (quiet) return 0;
  warn_of_namesakes(names);
  warn_if_private(program);
  fmt::print("Linked to {} in {}: {}\n", printable(program.native()), printable(folder.native()),
             shell_join({names.begin(), names.end()}));
  return 0;
}

}  // namespace gpuq::cli
