#include "cli/man_pages.h"

#include <fmt/format.h>

#include <utility>

namespace gpuq::cli {
namespace {

// One line of text, so that it prints as it would be typed.
std::string roff_literal(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char letter : text) {
    switch (letter) {
      case '\\': escaped += "\\e"; break;
      case '-': escaped += "\\-"; break;
      case '\'': escaped += "\\(aq"; break;
      case '"': escaped += "\\(dq"; break;
      case '~': escaped += "\\(ti"; break;
      case '^': escaped += "\\(ha"; break;
      default: escaped += letter;
    }
  }
  return escaped;
}

std::string roff_bold(std::string_view text) {
  return fmt::format("\\fB{}\\fR", roff_literal(text));
}

// What is between backticks becomes bold.
std::string roff_line(std::string_view text) {
  std::string line;
  for (bool is_code = false; const auto part : split(text, '`'))
    line += std::exchange(is_code, !is_code) ? roff_bold(part) : roff_literal(part);
  return line + '\n';
}

std::string roff_item(std::string_view heading, std::string_view text) {
  return fmt::format(".TP\n{}\n{}", heading, roff_line(text));
}

// An indented line is a row of a table, with its heading before two spaces.
std::string roff_prose(std::string_view text) {
  std::string roff;
  for (const auto line : split(text, '\n')) {
    const auto words = trim(line);
    const auto gap = words.find("  ");
    if (words.empty()) {
      roff += ".PP\n";
    } else if (line.starts_with(' ') && gap != std::string_view::npos) {
      roff += roff_item(roff_bold(words.substr(0, gap)), trim(words.substr(gap)));
    } else {
      roff += roff_line(words);
    }
  }
  // A heading makes its own gap.
  for (auto at = roff.find(".PP\n.TP"); at != std::string::npos; at = roff.find(".PP\n.TP"))
    roff.erase(at, 4);
  return roff;
}

std::string roff_examples(std::string_view lines) {
  std::string roff = ".SH EXAMPLES\n";
  for (const auto line : split(lines, '\n')) roff += fmt::format("{}\n.br\n", roff_literal(line));
  return roff;
}

// Unhyphenated and ragged, since much of the text is to be typed.
std::string man_page_head(std::string_view name, int section, std::string_view summary) {
  return fmt::format(".TH {0} {1} \"\" \"gpuq {2}\" \"gpuq manual\"\n.nh\n.ad l\n.SH NAME\n{0} \\- {3}",
                     roff_literal(name), section, GPUQ_VERSION, roff_line(summary));
}

std::string roff_option(const Help::Entry& option) {
  auto heading = roff_bold("--" + option.name);
  if (option.letter != 0)
    heading = fmt::format("{}, {}", roff_bold(std::string{'-', option.letter}), heading);
  if (!option.value.empty())
    heading +=
        fmt::format("{}\\fI{}\\fR", option.value.starts_with("[=") ? "" : " ", roff_literal(option.value));
  return roff_item(heading, option.help);
}

std::string man_page_of(const Command& command, const Help& help) {
  auto page = man_page_head(fmt::format("gpuq-{}", command.name), 1, command.summary) + ".SH SYNOPSIS\n";
  const auto forms = "gpuq " + help.synopsis;
  for (const auto form : split(forms, '\n')) page += fmt::format("{}\n.br\n", roff_literal(trim(form)));
  page += ".SH DESCRIPTION\n" + roff_prose(help.about) + ".SH OPTIONS\n";
  for (const auto& option : help.options) page += roff_option(option);
  return page + roff_examples(help.examples) + ".SH SEE ALSO\n" + roff_line("`gpuq`(1), `gpuq.toml`(5)");
}

std::string roff_command_list(Commands commands) {
  std::string list = ".SH COMMANDS\n" + roff_line("Each has a page of its own, such as `gpuq-submit`(1).");
  Families families;
  for (const auto& command : commands) {
    if (command.family != Family::Own) {
      families[command.family].emplace_back(command.name);
    } else if (!command.is_internal()) {
      list += roff_item(roff_bold(command.name), command.summary);
    }
  }
  list += ".SH OTHER SCHEDULERS' COMMANDS\n" +
          roff_line(
              "Type these after `gpuq`, or put them on PATH with `gpuq-env`(1) or `gpuq-install`(1). "
              "Until then they hide no real Slurm or LSF.");
  for (const auto& [family, names] : families)
    list += roff_item(family_headings.of(family), fmt::format("{}", fmt::join(names, ", ")));
  return list;
}

std::string overview_man_page(Commands commands) {
  return man_page_head("gpuq", 1, "GPU-aware batch queue for molecular dynamics") + R"(.SH SYNOPSIS
gpuq COMMAND [OPTION...]
.SH DESCRIPTION
gpuq runs commands, and #SBATCH and #BSUB scripts, on a machine's GPUs. Each job gets its own well-linked
cards and the cores next to them. It needs no root and no configuration, and the first command that needs the
daemon starts it. On a cluster, the same commands drive the real Slurm.
)" + roff_command_list(commands) +
         ".SH ENVIRONMENT\n" +
         roff_prose(R"(  GPUQ_HOME  A folder that holds a private queue, with its settings.
  GPUQ_MACHINE  `demo`, or a file that describes a machine. Jobs really run; the GPUs are simulated.
  GPUQ_BACKEND  `local` or `slurm`: whether jobs run on this machine or go to a cluster.
  NO_COLOR  No colour, even on a terminal.)") +
         ".SH FILES\n" +
         roff_prose(
             R"(  ~/.config/gpuq/gpuq.toml, /etc/gpuq/gpuq.toml  The settings of your own queue, and of a shared one.
  ~/.local/state/gpuq/HOST, /var/lib/gpuq  Their jobs, histories and `daemon.log`.)") +
         roff_examples(
             "gpuq doctor\ngpuq submit --gpus 1 gpuq launch gmx mdrun -deffnm md\ngpuq jobs\ngpuq report 1") +
         ".SH SEE ALSO\n" +
         roff_line("`gpuq.toml`(5), and the full manual in share/doc/gpuq, beside the bin that holds gpuq.");
}

// In the example, "# " begins prose, and a bare "#" a setting or a table's header, below the prose about it.
std::string settings_man_page(std::string_view example) {
  auto page = man_page_head("gpuq.toml", 5, "settings of a gpuq queue") + ".SH DESCRIPTION\n";
  std::string prose;
  bool has_settings = false;
  for (const auto line : split(example, '\n')) {
    if (line.starts_with("# ")) {
      prose += roff_line(line.substr(2));
    } else if (line.starts_with("#[")) {
      page += fmt::format(".SS {}\n{}", roff_literal(line.substr(1)), std::exchange(prose, ""));
    } else if (line.size() > 1) {
      if (!std::exchange(has_settings, true)) page += ".SH SETTINGS\n";
      page += fmt::format(".TP\n{}\n{}", roff_bold(line.substr(1)), std::exchange(prose, ""));
    } else if (!prose.empty()) {
      page += std::exchange(prose, "") + ".PP\n";
    }
  }
  return page + ".SH SEE ALSO\n" + roff_line("`gpuq`(1), `gpuq-daemon`(1), `gpuq-doctor`(1)");
}

}  // namespace

std::map<std::string, std::string> man_pages(Commands commands, std::string_view example_settings) {
  std::map<std::string, std::string> pages{{"man1/gpuq.1", overview_man_page(commands)},
                                           {"man5/gpuq.toml.5", settings_man_page(example_settings)}};
  for (const auto& command : commands) {
    if (const auto help = command.help())
      pages[fmt::format("man1/gpuq-{}.1", command.name)] = man_page_of(command, *help);
  }
  return pages;
}

}  // namespace gpuq::cli
