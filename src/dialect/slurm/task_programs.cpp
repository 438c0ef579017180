#include "dialect/slurm/task_programs.h"

#include <algorithm>

#include "dialect/script.h"
#include "job/indices.h"
#include "syntax/amounts.h"
#include "syntax/directives.h"

namespace gpuq::slurm {
namespace {

std::string with_number(std::string word, std::string_view gap, int number) {
  for (auto at = word.find(gap); at != std::string::npos; at = word.find(gap, at))
    word.replace(at, gap.size(), std::to_string(number));
  return word;
}

void assign_line(const Words& words, const Words& arguments, std::vector<Words>& programs) {
  if (words.size() < 2) fail("a program must follow the ranks");
  const auto ranks = words[0] == "*" ? numbers_below(programs.size()) : parse_ranges(words[0]);
  int offset = 0;
  for (const int rank : ranks) {
    if (rank >= std::ssize(programs)) fail("there is no task {}; ask for more with --ntasks", rank);
    auto& program = programs[rank];
    if (!program.empty() && words[0] == "*") continue;
    if (!program.empty()) fail("task {} already has a program", rank);
    for (auto word = words.begin() + 1; word != words.end(); ++word)
      program.push_back(with_number(with_number(*word, "%t", rank), "%o", offset));
    program.insert(program.end(), arguments.begin(), arguments.end());
    ++offset;
  }
}

}  // namespace

std::vector<Words> task_programs(const Invocation& call, int tasks) {
  const auto file = read_script(call.operands.at(0));
  const Words arguments(call.operands.begin() + 1, call.operands.end());
  std::vector<Words> programs(tasks);
  std::size_t number = 0;
  for (const auto line : split(file.text, '\n')) {
    ++number;
    try {
      const auto words = split_directive(line, Comments::Anywhere).words;
      if (!words.empty()) assign_line(words, arguments, programs);
    } catch (const Error& error) {
      fail("{} ({})", error.what(), file.place(number));
    }
  }
  if (const auto idle = std::ranges::find(programs, Words()); idle != programs.end())
    fail("{} has no program for task {}; add a line for it, or for *", call.operands[0],
         idle - programs.begin());
  return programs;
}

}  // namespace gpuq::slurm
