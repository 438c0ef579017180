#include <sys/stat.h>

#include "backend/service_text.h"
#include "cli/catalogue.h"
#include "cli/man_pages.h"

namespace gpuq::cli {

int write_files(const Words& words, Commands commands) {
  constexpr Usage usage{
      .synopsis = "write-files [OPTION...] PREFIX",
      .about = "Writes the files of an installation that are made from the program's own tables.",
      .examples = "gpuq write-files --man-pages examples/gpuq.toml --units /usr/bin/gpuq staging/usr",
  };
  std::map<Path, std::string> files;
  const auto add_man_pages = [&](const std::string& example) {
    for (const auto& [place, text] : man_pages(commands, os::read_file(example)))
      files["share/man/" + place] = text;
  };
  const auto add_units = [&](const std::string& program) {
    files["lib/systemd/system/gpuq.service"] = installed_system_service_text(program);
    files["lib/systemd/user/gpuq.service"] = installed_user_service_text(program);
  };
  const auto operands = parse_arguments(
      usage,
      {{"man-pages", 0, "FILE", "man pages, with the settings in this example", add_man_pages},
       {"units", 0, "PROGRAM", "systemd units that run this program", add_units}},
      words);
  if (operands.size() != 1) fail_usage(usage, "name one folder");
  umask(022);
  for (const auto& [place, text] : files) {
    const auto file = operands[0] / place;
    create_directories(file.parent_path());
    os::write_file(file, text, 0644);
  }
  return 0;
}

}  // namespace gpuq::cli
