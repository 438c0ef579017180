// What users write for gpuq's own commands.

#include "dialect/translate.h"
#include "fuzz/drafts.h"
#include "md/engine_processes.h"
#include "stages/script_stages.h"
#include "syntax/amounts.h"
#include "syntax/card_share.h"
#include "syntax/command_list.h"
#include "syntax/job_refs.h"
#include "syntax/paragraph.h"
#include "syntax/pasted_words.h"
#include "syntax/width.h"

namespace gpuq::fuzz {
namespace {

void gpuq_script(std::string_view text) {
  const auto script = make_script("job.sh", text);
  require(make_script("job.sh", from_windows(text)).text == script.text, "line ends make no difference");
  check_draft(translate_script({script}));
}

void submit_line(std::string_view text) {
  Source source;
  const auto table = job_option_table(source.overrides);
  source.arguments =
      parse_options(table, restore_options(table, words_between(text, ' ')), Operands::EndOptions);
  if (!source.arguments.empty()) check_draft(translate_command(source));
}

void shell_stages(std::string_view text) {
  md::invocations_in(text, ".");
  const auto marked = stages::with_stages_marked(text);
  require(std::ranges::count(marked, '\n') == std::ranges::count(text, '\n'), "lines keep their numbers");
  require(stages::with_stages_marked(marked) == marked, "no stage is marked twice");
}

void farm_list(std::string_view text) {
  const auto commands = read_command_list(text, "list");
  require(read_command_list(from_windows(text), "list") == commands, "line ends make no difference");
}

// Whatever is read from `text` is written in a form that reads as the same, or where it is rounded, no more.
template <typename Parse, typename Format, typename Compare = std::equal_to<>>
void there_and_back(std::string_view text, Parse parse, Format format, Compare agrees = {}) {
  succeeds([&] {
    const auto value = parse(text);
    require_success("a value reads as it is written",
                    [&] { require(agrees(parse(format(value)), value), "the value stays the same"); });
  });
}

void one_value(std::string_view text) {
  succeeds([&] { format_size(parse_size(text)); });
  succeeds([&] { format_fraction(parse_gpu_amount(text).card_parts); });
  there_and_back(text, parse_duration, format_duration, std::less_equal());
  there_and_back(text, parse_ranges, format_ranges);
  there_and_back(text, parse_job_ref, [](const JobRef& job) { return label_of(job); });
}

void users_words(std::string_view text) {
  const auto shown = printable(text);
  require(std::ranges::none_of(shown, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }),
          "printable text has no control character");
  require(width_of(clip_to_width(shown, 7)) <= 7, "clipped text fits");
  as_ascii(shown);
  wrapped(text, 20);
  did_you_mean(text, {"--gpus", "submit"});
  require(expand(literal_pattern(text), {}) == text, "a literal pattern expands to its text");
}

}  // namespace

Target gpuq_target() {
  return {"gpuq",
          {{"script", gpuq_script},
           {"submit", submit_line},
           {"stages", shell_stages},
           {"farm", farm_list},
           {"value", one_value},
           {"text", users_words}}};
}

}  // namespace gpuq::fuzz
