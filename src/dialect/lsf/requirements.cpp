#include "dialect/lsf/requirements.h"

#include <fmt/format.h>

#include "dialect/counts.h"
#include "dialect/support.h"
#include "os/environment.h"

namespace gpuq::lsf {
namespace {

constexpr std::string_view bad_requirement = "Bad resource requirement syntax";

std::string_view why_not_reserved(std::string_view name) {
  if (name == "duration" || name == "decay") return "a job keeps what it reserves until it ends";
  if (name.find("gpu") != std::string_view::npos)
    return "it gets the job no GPU; write gpu=N, or add the name to `gpu_resources` under [lsf]";
  return "gpuq reserves only mem, gpu, gpu4, the ngpus names and the `gpu_resources` under [lsf]";
}

class RequirementReader {
 public:
  RequirementReader(Scanner& scanner, Requirements& target, Reading reading)
      : scanner_(scanner), target_(target), site_(reading.site), remarks_(reading.remarks) {}

  // Sections, which a selection without brackets may come before.
  void read_sections() {
    if (!at_section()) read_selection();
    while (scanner_.take(","), !scanner_.done() && !scanner_.sees("}")) {
      if (!at_section()) scanner_.miss("a section, such as rusage[gpu=1],");
      read_section();
    }
  }

 private:
  bool at_section() const {
    const auto rest = scanner_.rest();
    const auto name = trim(rest.substr(0, rest.find('[')));
    return rest.find('[') != std::string_view::npos && !name.empty() &&
           name.find_first_of(" ,:()[]{}!&|<>=") == std::string_view::npos;
  }

  void read_section() {
    const auto name = scanner_.take_name();
    scanner_.check_known(name, {"select", "rusage", "span", "affinity", "order", "same", "cu"}, "a section");
    const auto opened = scanner_.place();
    scanner_.expect("[");
    if (name.text == "rusage") {
      read_usage_alternatives();
    } else if (name.text == "select") {
      each_item([&] { read_selection(); });
    } else if (name.text == "span") {
      each_item([&] { read_span(take_assignment(scanner_, ":,[]")); });
    } else if (name.text == "affinity") {
      read_affinity();
    } else {
      each_item([&] { scanner_.take_word(":,[]"); });
      decline(Support::Noticed, name.text + "[]", reason::one_machine, remarks_);
    }
    scanner_.close(opened);
  }

  // A separator may also follow the last.
  void each_item(const std::function<void()>& read) {
    while (!scanner_.done() && !scanner_.sees("]")) {
      read();
      if (!scanner_.take(":") && !scanner_.take(",")) return;
    }
  }

  int count_in(const Token& token) const {
    return scanner_.read(token, [](std::string_view text) { return parse_count(text, 1); });
  }

  void read_selection() {
    const auto start = scanner_.place();
    const auto verdict = judge_selection(scanner_, {.name = os::host_name()}, site_);
    target_.selections.emplace_back(scanner_.since(start));
    target_.selects_by_gpus |= verdict.is_about_gpus;
    if (remarks_.for_cluster) return;
    for (const auto& name : verdict.unknown_names) {
      decline(Support::Noticed, fmt::format("'{}' in select[]", name),
              "gpuq knows no such resource or host; "
              "-gpu chooses cards, and `features` under [lsf] lists a site's own names",
              remarks_);
    }
  }

  void read_usage_alternatives() {
    const auto read_one = [](RequirementReader& reader) {
      reader.each_item([&] { reader.read_usage(take_assignment(reader.scanner_, ":,[]|")); });
    };
    read_one(*this);
    while (scanner_.take("||")) {
      remarks_.notice("only the first alternative in rusage[] is used");
      if (scanner_.sees("]")) scanner_.miss("NAME=VALUE");
      Requirements unused;
      Remarks unsaid;
      RequirementReader checker(scanner_, unused, {site_, unsaid});
      read_one(checker);
    }
  }

  void read_usage(Assignment item) {
    const auto& name = item.name.text;
    if (read_gpu_wish(item, target_.gpu_wishes, scanner_, site_)) return;
    if (is_gpu_name(name, site_)) {
      target_.gpus[name] = read_gpu_count(item.value, is_site_gpu_name(name, site_), scanner_);
      return;
    }
    const bool per_slot = take_scope(item.value, scanner_).value_or(site_.memory_per_slot);
    if (name == "mem") {
      const auto size =
          scanner_.read(item.value, [&](std::string_view text) { return read_size(text, site_); });
      target_.memory = {size, per_slot};
      return;
    }
    if (item.value.text.find_first_of("0123456789.") != 0)
      scanner_.refuse(item.value.place, "expected an amount here");
    decline(Support::Noticed, fmt::format("rusage[{}]", name), why_not_reserved(name), remarks_);
  }

  void read_span(const Assignment& item) {
    const auto& [name, value] = item;
    scanner_.check_known(name, {"hosts", "ptile", "block", "stripe", "gtile"}, "a kind of span");
    if (name.text == "hosts") {
      target_.hosts = value.text == "-1" ? 1 : count_in(value);  // -1 lifts a queue's span.
      target_.slots_per_host.reset();
    } else if (name.text == "ptile") {
      target_.hosts.reset();
      target_.slots_per_host = value.text == "!" ? std::nullopt : std::optional(count_in(value));
    } else {
      if (value.text != "!") count_in(value);
      decline(Support::Noticed, fmt::format("span[{}]", name.text), reason::one_machine, remarks_);
    }
  }

  // core(4,same=socket)*2:cpubind=core:distribute=pack(numa=1)
  void read_affinity() {
    const auto unit = scanner_.take_name();
    scanner_.check_known(unit, {"thread", "core", "socket", "numa"}, "a unit of processors");
    const auto opened = scanner_.place();
    scanner_.expect("(");
    int count = count_in(scanner_.take_word(",()[]"));
    while (scanner_.take(",")) pass_over_binding({"same", "exclusive"});
    scanner_.close(opened);
    if (scanner_.take("*")) count = times(count, count_in(scanner_.take_word(":[]")));
    while (scanner_.take(":")) pass_over_binding({"cpubind", "membind", "distribute"});

    if (unit.text == "thread" || unit.text == "core") {
      target_.slot_cpus = {count, unit.text == "core"};
    } else {
      decline(Support::Noticed, fmt::format("affinity[{}]", unit.text),
              "gpuq counts cores and threads; ask for core(N)", remarks_);
    }
  }

  void pass_over_binding(const Words& keys) {
    const auto key = scanner_.take_name();
    scanner_.check_known(key, keys, "a key of affinity[] here");
    scanner_.expect("=");
    const bool has_word = !scanner_.take_name().text.empty();
    if (const auto opened = scanner_.place(); scanner_.take("(")) {
      do {
        scanner_.take_word(",()[]");
      } while (scanner_.take(","));
      scanner_.close(opened);
    } else if (!has_word) {
      scanner_.miss("a value");
    }
    decline(Support::Noticed, key.text + "= in affinity[]", reason::binding, remarks_);
  }

  Scanner& scanner_;
  Requirements& target_;
  const LsfSettings& site_;
  Remarks& remarks_;
};

// {SECTIONS} || {SECTIONS}
void read_alternatives(Scanner& scanner, Requirements& requirements, Reading reading) {
  const auto read_one = [&](Requirements& target, Remarks& remarks) {
    const auto opened = scanner.place();
    scanner.expect("{");
    RequirementReader(scanner, target, {reading.site, remarks}).read_sections();
    scanner.close(opened);
    if (scanner.take("@")) scanner.take_name();  // How long LSF would wait before it tried the next.
  };
  read_one(requirements, reading.remarks);
  while (scanner.take("||")) {
    reading.remarks.notice("only the first alternative in braces is used");
    Requirements unused;
    Remarks unsaid;
    read_one(unused, unsaid);
  }
}

}  // namespace

void read_requirements(std::string_view text, Requirements& requirements, Reading reading) {
  Scanner scanner(text, bad_requirement);
  const auto rest = scanner.rest();
  const auto brace = rest.find('{');
  const bool is_counted = brace != std::string_view::npos && trim(rest.substr(0, brace)).ends_with('*');
  constexpr std::string_view compound = "a compound requirement is for several kinds of host; give one part";
  if (is_counted) scanner.refuse(scanner.place(), compound);
  if (scanner.sees("{"))
    read_alternatives(scanner, requirements, reading);
  else
    RequirementReader(scanner, requirements, reading).read_sections();
  if (scanner.sees("+")) scanner.refuse(scanner.place(), compound);
  if (!scanner.done()) scanner.miss("the end");
}

void check_selections(const Words& selections, const HostFacts& host, const LsfSettings& site) {
  for (const auto& selection : selections) {
    Scanner scanner(selection, bad_requirement);
    if (judge_selection(scanner, host, site).holds.value_or(true)) continue;
    fail("No host satisfies select[{}]: {} has {}, {}, {} of memory and {}. Change the -R string", selection,
         host.name, count_of(host.gpus, "GPU"), count_of(host.cpus, "CPU"), format_size(host.memory),
         site.features.empty() ? "no features"
                               : fmt::format("the features {}", fmt::join(site.features, ", ")));
  }
}

}  // namespace gpuq::lsf
