#include "dialect/lsf/resources.h"

#include <algorithm>
#include <cctype>

#include "dialect/support.h"
#include "syntax/amounts.h"
#include "syntax/pasted.h"

namespace gpuq::lsf {
namespace {

// name[=value][/scope]
struct Item {
  std::string name;
  std::string_view value;
  std::string scope;

  bool per_slot(bool by_default) const { return scope.empty() ? by_default : scope == "task"; }
};

std::vector<Item> items_in(std::string_view text, std::string_view separators) {
  std::vector<Item> items;
  while (!text.empty()) {
    const auto item = text.substr(0, text.find_first_of(separators));
    text.remove_prefix(std::min(item.size() + 1, text.size()));
    if (trim(item).empty()) continue;
    const auto equals = std::min(item.find('='), item.size());
    const auto value = item.substr(std::min(equals + 1, item.size()));
    const auto slash = std::min(value.find('/'), value.size());
    const auto scope = lower_case(trim(value.substr(std::min(slash + 1, value.size()))));
    items.push_back({lower_case(trim(item.substr(0, equals))), trim(value.substr(0, slash)), scope});
  }
  return items;
}

void check_scope(const Item& item) {
  if (item.scope.empty() || item.scope == "task" || item.scope == "host" || item.scope == "job") return;
  fail("'/{}' is not one of /task, /host and /job", item.scope);
}

void read_rusage(std::string_view text, Requirements& requirements, Remarks& remarks) {
  const auto alternative = text.find("||");
  if (alternative != std::string_view::npos) remarks.notice("only the first alternative in rusage[] is used");
  for (const auto& item : items_in(text.substr(0, alternative), ":,")) {
    // Sites that count GPUs with a load script reserve them per slot; LSF's own names count per host.
    const bool site_gpus = item.name == "gpu" || item.name == "gpu4";
    check_scope(item);
    if (site_gpus || item.name.starts_with("ngpus")) {
      requirements.gpus = {parse_count(item.value, 0), item.per_slot(site_gpus)};
    } else if (item.name == "mem") {
      requirements.memory = {read_size(item.value), item.per_slot(false)};
    } else {
      decline(Support::Noticed, fmt::format("rusage[{}]", item.name),
              "gpuq reserves only gpu, gpu4, ngpus_* and mem", remarks);
    }
  }
}

void read_span(std::string_view text, Requirements& requirements, Remarks& remarks) {
  for (const auto& item : items_in(text, ":,")) {
    if (item.name == "ptile" && to_integer(item.value)) {
      requirements.slots_per_host = parse_count(item.value, 1);
    } else if (item.name == "hosts" && item.value == "1") {
      requirements.slots_per_host.reset();
    } else {
      decline(Support::Noticed, fmt::format("span[{}]", item.name), reason::one_machine, remarks);
    }
  }
}

void read_section(const std::string& name, std::string_view text, Requirements& requirements,
                  Remarks& remarks) {
  const Words known{"select", "order", "rusage", "span", "same", "cu", "affinity"};
  if (std::ranges::count(known, name) == 0) fail("'{}' is not a section.{}", name, did_you_mean(name, known));
  if (name == "rusage") {
    read_rusage(text, requirements, remarks);
  } else if (name == "span") {
    read_span(text, requirements, remarks);
  } else if (name == "select") {
    decline(Support::Noticed, "select[]",
            "there is only this machine, and GPUs are asked for with -gpu or rusage[]", remarks);
  } else {
    decline(Support::Noticed, name + "[]", name == "affinity" ? reason::binding : reason::one_machine,
            remarks);
  }
}

void read_sections(std::string_view text, Requirements& requirements, Remarks& remarks) {
  if (text.find_first_of("{}") != std::string_view::npos)
    fail("gpuq takes no compound requirements, in braces");
  while (!text.empty()) {
    const auto open = text.find('[');
    auto bare = trim(text.substr(0, open));
    if (bare.find(']') != std::string_view::npos) fail("a ']' has no '['");
    if (open != std::string_view::npos) {
      const auto close = text.find_first_of("[]", open + 1);
      if (close == std::string_view::npos || text[close] != ']')
        fail("the '[' after '{}' is never closed", bare);
      const auto name = bare.substr(bare.find_last_of(" \t,") + 1);
      read_section(lower_case(name), text.substr(open + 1, close - open - 1), requirements, remarks);
      bare.remove_suffix(name.size());
      text.remove_prefix(close + 1);
    } else {
      text = {};
    }
    // Text outside any section is a selection.
    if (bare.find_first_not_of(" \t,") != std::string_view::npos)
      read_section("select", bare, requirements, remarks);
  }
}

Links links_for(const Item& item) {
  const auto answer = lower_case(item.value);
  if (answer != "yes" && answer != "no") fail("{} takes yes or no", item.name);
  return answer == "yes" ? Links::P2p : Links::Any;
}

void read_gpu_item(const Item& item, GpuRequest& request, Remarks& remarks) {
  const Words known{"num", "gmodel", "gmem",  "glink", "nvlink",  "mode",  "j_exclusive",
                    "mps", "aff",    "block", "gpack", "gvendor", "gtile", "mig"};
  if (std::ranges::count(known, item.name) == 0)
    fail("'{}' is not a key.{}", item.name, did_you_mean(item.name, known));
  const auto setting = fmt::format("{}={}", item.name, lower_case(item.value));
  const bool always_so = setting == "j_exclusive=yes" || setting == "mps=no" || setting == "mode=shared" ||
                         setting == "gvendor=nvidia";
  if (item.name == "num") {
    check_scope(item);
    request.count = {parse_count(item.value, 0), item.per_slot(false)};
  } else if (item.name == "gmodel") {
    request.model = item.value;
  } else if (item.name == "gmem") {
    request.memory = read_size(item.value);
  } else if (item.name == "glink" || item.name == "nvlink") {
    request.links = links_for(item);
  } else if (!always_so) {
    decline(item.name == "mig" ? Support::Refused : Support::Noticed, "-gpu " + setting,
            "a job gets whole cards to itself, in the mode that they are in", remarks);
  }
}

}  // namespace

void read_requirements(std::string_view text, Requirements& requirements, Remarks& remarks) {
  try {
    read_sections(plain_punctuation(text), requirements, remarks);
  } catch (const Error& error) {
    fail("Bad resource requirement syntax in '{}': {}", text, error.what());
  }
}

GpuRequest read_gpu_request(std::string_view text, Remarks& remarks) {
  GpuRequest request;
  const auto plain = plain_punctuation(text);
  if (plain == "-") return request;
  try {
    for (const auto& item : items_in(plain, ":")) read_gpu_item(item, request, remarks);
  } catch (const Error& error) {
    fail("Bad GPU requirement in '{}': {}", text, error.what());
  }
  return request;
}

Bytes read_size(std::string_view text) {
  const bool bare = !text.empty() && std::isdigit(static_cast<unsigned char>(text.back())) != 0;
  return parse_size(fmt::format("{}{}", text, bare ? "M" : ""));
}

}  // namespace gpuq::lsf
