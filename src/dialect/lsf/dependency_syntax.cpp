#include <algorithm>
#include <array>

#include "dialect/lsf/dependencies.h"
#include "dialect/lsf/scanner.h"
#include "syntax/amounts.h"
#include "syntax/job_refs.h"

namespace gpuq::lsf {
namespace {

struct JobTest {
  std::string_view name;
  Condition::Kind kind;

  bool counts() const { return name.starts_with("num"); }
};

constexpr auto job_tests = std::to_array<JobTest>({
    {"done", Condition::Kind::Succeeded},
    {"ended", Condition::Kind::Ended},
    {"exit", Condition::Kind::Failed},
    {"started", Condition::Kind::Started},
    {"post_done", Condition::Kind::Succeeded},
    {"numdone", Condition::Kind::Succeeded},
    {"numended", Condition::Kind::Ended},
    {"numexit", Condition::Kind::Failed},
    {"numstart", Condition::Kind::Started},
    {"numpend", Condition::Kind::Waiting},
    {"numhold", Condition::Kind::Held},
    {"numrun", Condition::Kind::Running},
});

class PrerequisiteReader {
 public:
  explicit PrerequisiteReader(std::string_view text) : scanner_(text, "Dependency condition syntax error") {}

  Prerequisite read() {
    auto all = joined("||", false, 0);
    if (!scanner_.done()) scanner_.miss("&& or ||");
    return all;
  }

 private:
  // NOLINTNEXTLINE(misc-no-recursion): the depth is limited.
  Prerequisite joined(std::string_view symbol, bool negated, int depth) {
    const bool is_or = symbol == "||";
    Prerequisite whole{is_or != negated ? Prerequisite::Shape::AnyOf : Prerequisite::Shape::AllOf};
    do {
      whole.parts.push_back(is_or ? joined("&&", negated, depth) : term(negated, depth));
    } while (scanner_.take(symbol));
    return whole;
  }

  // NOLINTNEXTLINE(misc-no-recursion): the depth is limited.
  Prerequisite term(bool negated, int depth) {
    const auto start = scanner_.place();
    if (scanner_.take("!")) return term(!negated, scanner_.deeper(depth));
    if (scanner_.take("(")) {
      auto inside = joined("||", negated, scanner_.deeper(depth));
      scanner_.close(start);
      return inside;
    }
    Prerequisite one{.condition = {.kind = Condition::Kind::Succeeded, .negated = negated}};
    const auto word = take_job();
    if (const auto opened = scanner_.place(); scanner_.take("(")) {
      read_test(word.token, one);
      scanner_.close(opened);
    } else {
      set_job(word, one);
    }
    return one;
  }

  struct JobWord {
    Token token;
    bool quoted;
  };

  // With its elements, whose brackets may hold commas.
  JobWord take_job() {
    const bool quoted = scanner_.sees("'") || scanner_.sees("\"");
    auto word = scanner_.take_word("()[]&|!,");
    if (word.text.empty())
      scanner_.refuse(word.place, "expected a job's number or name here; was its variable empty?");
    if (const auto opened = scanner_.place(); scanner_.take("[")) {
      word.text += '[' + scanner_.take_word("]()").text + ']';
      scanner_.close(opened);
    }
    return {word, quoted};
  }

  void set_job(const JobWord& word, Prerequisite& one) const {
    auto job = word.token;
    if (const auto bracket = job.text.find('['); bracket != std::string::npos && job.text.ends_with(']')) {
      const Token elements{job.text.substr(bracket + 1, job.text.size() - bracket - 2),
                           job.place + bracket + 1};
      one.condition.task_by_task = elements.text == "*";
      if (elements.text != "*") one.condition.job.tasks = scanner_.read(elements, parse_indices);
      job.text.resize(bracket);
    }
    if (!job.text.empty() && (word.quoted || job.text.find_first_not_of("0123456789") != std::string::npos))
      one.name = job.text;
    else
      one.condition.job.id = scanner_.read(job, parse_job_id);
  }

  void read_test(const Token& function, Prerequisite& one) {
    const auto name = lower_case(function.text);
    if (name == "post_err" || name == "external")
      scanner_.refuse(function.place, "gpuq has no post-execution commands and no external status");
    Words names;
    for (const auto& test : job_tests) names.emplace_back(test.name);
    scanner_.check_known(function, names, "a condition");
    const auto& test = *std::ranges::find(job_tests, name, &JobTest::name);

    auto& condition = one.condition;
    condition.kind = test.kind;
    const auto job = take_job();
    set_job(job, one);
    if (test.counts()) {
      scanner_.expect(",");
      one.counts_all = scanner_.take("*");
      condition.count = one.counts_all ? Comparison{} : take_comparison();
    } else if (test.kind == Condition::Kind::Failed && scanner_.take(",")) {
      condition.exit_status = take_comparison();
      condition.count = {Comparison::Relation::AtLeast, 1};
    }
    if (condition.count && condition.task_by_task)
      scanner_.refuse(job.token.place, "[*] cannot be combined with a count or an exit code");
  }

  Comparison take_comparison() {
    Comparison comparison;
    for (const std::string_view symbol : {"==", "!=", "<=", ">=", "<", ">"}) {
      if (!scanner_.take(symbol)) continue;
      comparison.relation = relation_named(symbol).value();
      break;
    }
    comparison.value =
        scanner_.read(scanner_.take_word("()"), [](std::string_view text) { return parse_count(text, 0); });
    return comparison;
  }

  Scanner scanner_;
};

}  // namespace

Prerequisite read_prerequisite(std::string_view text) {
  return PrerequisiteReader(text).read();
}

}  // namespace gpuq::lsf
