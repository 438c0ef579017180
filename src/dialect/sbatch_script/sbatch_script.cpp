#include "dialect/sbatch_script/sbatch_script.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "backend/slurm/sbatch_options.h"
#include "dialect/sbatch_script/lsf_reading.h"
#include "dialect/sbatch_script/lsf_variables.h"
#include "dialect/translate.h"
#include "job/pattern.h"
#include "syntax/paragraph.h"
#include "syntax/slurm_options.h"

namespace gpuq {
namespace {

// A script's #! line, and the rest of it without its directives.
struct ScriptParts {
  std::string interpreter = "#!/bin/sh";
  std::string commands{};
};

ScriptParts take_apart(const Script& script) {
  const auto lines = split(script.text, '\n');
  std::set<std::size_t> left_out;
  for (const auto* marker : {"BSUB", "GPUQ", "SBATCH"}) {
    for (const auto& directive : find_directives(script, marker)) {
      auto last = directive.line;
      while (marker == std::string_view("BSUB") && last < lines.size() && lines[last - 1].ends_with('\\'))
        ++last;
      for (auto line = directive.line; line <= last; ++line) left_out.insert(line - 1);
    }
  }
  ScriptParts parts;
  const auto first = std::ranges::find_if(lines, [](std::string_view line) { return !trim(line).empty(); });
  if (first != lines.end() && trim(*first).starts_with("#!")) {
    parts.interpreter = trim(*first);
    left_out.insert(first - lines.begin());
  }
  for (std::size_t at = 0; at < lines.size(); ++at) {
    if (!left_out.contains(at) && !(parts.commands.empty() && trim(lines[at]).empty()))
      parts.commands.append(lines[at]).push_back('\n');
  }
  while (parts.commands.ends_with("\n\n")) parts.commands.pop_back();
  return parts;
}

bool is_for_sh(std::string_view interpreter) {
  constexpr auto shells = std::to_array<std::string_view>({"sh", "bash", "dash", "ksh", "zsh"});
  return std::ranges::any_of(split(interpreter, ' '), [&](std::string_view word) {
    return std::ranges::count(shells, word.substr(word.rfind('/') + 1)) > 0;
  });
}

// sbatch splits a line at blanks and ends it at a '#'. It expands nothing.
std::string sbatch_line(std::string_view option) {
  const auto equals = option.find('=');
  if (option.find_first_of(" \t#'\"\\") == std::string_view::npos)
    return fmt::format("#SBATCH {}\n", printable(option));
  std::string value;
  for (const char letter : printable(option.substr(equals + 1)))
    value.append(letter == '"' || letter == '\\' ? "\\" : "").push_back(letter);
  return fmt::format("#SBATCH {}=\"{}\"\n", option.substr(0, equals), value);
}

std::string comment_lines(std::string_view text) {
  std::string lines;
  for (const auto& line : wrapped(text, 106))
    lines += fmt::format("#{} {}\n", lines.empty() ? " -" : "  ", line);
  return lines;
}

void add_stream(std::string_view name, const OutputFile& file, const Submission& submission,
                SlurmOptions& options, Words& comments) {
  const auto argument = cluster::file_argument(file.pattern, submission.array.has_value());
  if (!argument)
    return comments.push_back(
        fmt::format("Slurm cannot write the name of the {} file, so it uses its default", name));
  options.set(name, *argument);
  const Path folder = Path(*argument).parent_path();
  if (name != "input" && !folder.empty() && folder != "." && folder != "/dev")
    comments.push_back(
        fmt::format("the folder {} must exist, or Slurm fails the job without a word", folder.native()));
}

void add_streams(const Submission& submission, SlurmOptions& options, Words& comments) {
  const auto& spec = submission.spec;
  add_stream("output", spec.output, submission, options, comments);
  if (spec.errors) add_stream("error", *spec.errors, submission, options, comments);
  if (spec.input) add_stream("input", {*spec.input}, submission, options, comments);
  if (spec.output.append || (spec.errors && spec.errors->append)) options.set("open-mode", "append");
  if (spec.errors && spec.errors->append != spec.output.append)
    comments.emplace_back("Slurm cannot overwrite one file and append to the other, so it appends to both");
}

// Slurm neither expands nor makes a job's folder.
Words lines_for_own_folder(const JobSpec& spec) {
  const auto pattern = Path(spec.own_folder).lexically_proximate(literal_pattern(spec.folder)).native();
  const auto folder =
      fmt::format(fmt::runtime(shell_quote(pattern.starts_with("..") ? spec.own_folder : pattern)),
                  fmt::arg("array_id", R"('"${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}"')"),
                  fmt::arg("task", R"('"${SLURM_ARRAY_TASK_ID:-0}"')"));
  return {"lsf_folder=" + folder, R"(mkdir -p -- "$lsf_folder" && cd -- "$lsf_folder" || exit)"};
}

void comment_on_differences(const JobSpec& spec, const SlurmOptions& options, Words& comments) {
  if (spec.request.memory > spec.memory_limit)
    comments.emplace_back("--mem is also a limit, where rusage[mem=] only reserved");
  if (spec.continuation)
    comments.emplace_back("--continue works only if the script is submitted with `gpuq submit`");
  if (spec.time_warning)
    comments.emplace_back("--signal reaches the script alone, not the programs that it has started");
  if (spec.mps)
    comments.emplace_back(
        "only `gpuq submit` reads #GPUQ --mps; under plain sbatch the job gets no MPS daemon");
  Words names;
  for (const auto* name : {"partition", "account", "reservation", "constraint", "nodelist", "exclude"}) {
    if (options.has({name})) names.push_back(fmt::format("--{}", name));
  }
  if (!spec.request.gpu_type.empty()) names.emplace_back("the GPU's type");
  if (!names.empty())
    comments.push_back(fmt::format("check that the cluster has the same names: {}", fmt::join(names, ", ")));
}

// What is said of the original's lines would mislead in a script that has other lines.
void sort_notices(const Script& script, const Draft& draft, Words& comments, Words& remarks) {
  const auto place = script.place(0);
  for (const auto& notice : draft.notices) {
    const bool is_about_the_text =
        notice.starts_with(place.substr(0, place.size() - 1)) || notice.ends_with("read as plain text");
    (is_about_the_text ? remarks : comments).push_back(notice);
  }
  remarks.insert(remarks.end(), draft.warnings.begin(), draft.warnings.end());
}

SlurmOptions directives_for(const Draft& draft, const Script& script, const SlurmSettings& settings,
                            Words& comments) {
  auto submission = draft.submission;
  auto& spec = submission.spec;
  // Slurm too names a job after its file, and starts it where it is submitted.
  if (spec.name == Path(script.path).filename()) spec.name.clear();
  const auto [arguments, notices] = cluster::sbatch_options(submission, {}, settings);
  comments.insert(comments.end(), notices.begin(), notices.end());

  SlurmOptions options(arguments);
  options.remove({"chdir"});
  const auto here = (std::filesystem::current_path() / "").native();
  if (spec.folder + '/' != here && spec.folder != here + '.')
    options.set("chdir", spec.folder.substr(spec.folder.starts_with(here) ? here.size() : 0));
  add_streams(submission, options, comments);
  comment_on_differences(spec, options, comments);
  return options;
}

}  // namespace

SbatchScript as_sbatch_script(const Script& script, const Settings& settings) {
  const bool is_lsf = !find_directives(script, "BSUB").empty();
  if (!is_lsf && !find_directives(script, "SBATCH").empty())
    fail("the script has #SBATCH lines and no #BSUB lines, so it is for Slurm already");
  if (!has_directives(script)) fail("the script has no #BSUB or #GPUQ lines to translate");

  SbatchScript result;
  Words comments;
  const Source source{.script = script, .remarks = {.for_cluster = true}};
  const auto draft = is_lsf ? read_for_sbatch(source, settings.lsf, comments) : translate_script(source);
  const auto& spec = draft.submission.spec;
  sort_notices(script, draft, comments, result.remarks);
  auto options = directives_for(draft, script, settings.slurm, comments);

  const auto [interpreter, commands] = take_apart(make_script(script.path, draft.submission.payload.script));
  // sbatch reads these wherever they are, even in a here-document.
  if (commands.find("#BSUB") != std::string::npos || commands.find("#PBS") != std::string::npos)
    options.set("ignore-pbs");
  Words prelude;
  if (!spec.own_folder.empty() && is_for_sh(interpreter)) prelude = lines_for_own_folder(spec);
  if (!spec.own_folder.empty()) {
    comments.emplace_back(
        prelude.empty() ? "Slurm cannot make a folder for each job; make it, and change to it, in the script"
                        : "the output is named from where the job is submitted, not from its own folder");
  }
  std::ranges::move(lines_for_lsf_variables(commands, is_for_sh(interpreter), comments),
                    std::back_inserter(prelude));
  std::ranges::move(comments_on_lsf_commands(commands), std::back_inserter(comments));

  auto& text = result.text = interpreter + '\n';
  for (const auto& option : options.words()) text += sbatch_line(option);
  if (spec.mps) text += "#GPUQ --mps\n";
  if (!comments.empty()) text += "\n# To check:\n";
  for (std::set<std::string_view> said; const auto& comment : comments) {
    if (said.insert(comment).second) text += comment_lines(comment);
  }
  if (!prelude.empty())
    text += fmt::format("\n# What LSF would have set up.\n{}\n", fmt::join(prelude, "\n"));
  if (!commands.empty()) text += '\n' + commands;
  return result;
}

}  // namespace gpuq
