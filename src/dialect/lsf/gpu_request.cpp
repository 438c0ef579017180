#include "dialect/lsf/gpu_request.h"

#include <algorithm>
#include <array>

#include "dialect/support.h"
#include "syntax/amounts.h"

namespace gpuq::lsf {
namespace {

// A key whose values are words. Those of the first column are how every job runs anyway.
struct GpuChoice {
  std::string_view key;
  std::string_view always_so;
  std::string_view others;
  Support support;
  std::string_view reason;
};

constexpr std::string_view by_links = "gpuq picks the cards by their links, and the cores next to them";

constexpr auto gpu_choices = std::to_array<GpuChoice>({
    {"mode", "shared", "exclusive_process", Support::Noticed,
     "the job has its cards to itself, but they stay in the compute mode that they are in"},
    {"j_exclusive", "yes", "no", Support::Noticed,
     "a job has its cards to itself, unless it asks for a share with a line such as #GPUQ --gpus 1/2"},
    {"aff", "yes", "no", Support::Noticed, by_links},
    {"block", "no", "yes", Support::Noticed, by_links},
    {"gpack", "no", "yes", Support::Noticed, by_links},
    {"gvendor", "nvidia", "amd", Support::Refused, "gpuq knows only NVIDIA's cards"},
});

void read_choice(const GpuChoice& choice, const Token& value, const Scanner& scanner, Remarks& remarks) {
  Words known{std::string(choice.always_so)};
  for (const auto word : split(choice.others, ' ')) known.emplace_back(word);
  const auto chosen = lower_case(value.text);
  scanner.check_known({chosen, value.place}, known, fmt::format("a value of {}", choice.key));
  if (chosen != choice.always_so)
    decline(choice.support, fmt::format("-gpu {}={}", choice.key, chosen), choice.reason, remarks);
}

// "yes,shared,nocvd"
bool read_mps(const Token& value, const Scanner& scanner, Remarks& remarks) {
  const auto text = lower_case(value.text);
  const auto kind = text.substr(0, text.find(','));
  scanner.check_known({kind, value.place}, {"yes", "no", "per_socket", "per_gpu"}, "a value of mps");
  if (kind.starts_with("per_"))
    remarks.notice(
        fmt::format("-gpu mps={} is taken as mps=yes: one MPS daemon serves all the job's cards", kind));
  const auto parts = split(text, ',');
  for (std::size_t at = 1; at < parts.size(); ++at) {
    const Token part{std::string(parts[at]), value.place + (parts[at].data() - text.data())};
    scanner.check_known(part, {"shared", "share", "nocvd"}, "a choice for mps");
    decline(Support::Noticed, fmt::format("'{}' in -gpu mps", part.text),
            part.text == "nocvd" ? "for MPS too, gpuq always sets CUDA_VISIBLE_DEVICES"
                                 : "a job's MPS daemon is shared with no other job",
            remarks);
  }
  return kind != "no";
}

// "TeslaK80-12G" is a model and a memory size, but "A100-SXM4" is only a model.
void read_model(const Token& value, GpuWishes& wishes, const Scanner& scanner) {
  wishes.model = value.text;
  const auto dash = value.text.rfind('-');
  if (dash == std::string::npos || dash == 0) return;
  const auto size = lower_case(value.text.substr(dash + 1));
  const auto digits = size.find_first_not_of("0123456789");
  if (digits == 0 || digits == std::string::npos) return;
  if (const auto unit = size.substr(digits); unit != "g" && unit != "gb" && unit != "m" && unit != "mb")
    return;
  wishes.model->resize(dash);
  wishes.memory = scanner.read({size, value.place + dash + 1}, parse_size);
}

void read_gpu_item(const Assignment& item, GpuRequest& request, const Scanner& scanner, Reading reading) {
  Words keys{"num", "gmodel", "gmem", "glink", "nvlink", "gtile", "mig", "mps"};
  for (const auto& choice : gpu_choices) keys.emplace_back(choice.key);
  scanner.check_known(item.name, keys, "a key");

  const auto& key = item.name.text;
  const auto* choice = std::ranges::find(gpu_choices, key, &GpuChoice::key);
  if (choice != gpu_choices.end()) {
    read_choice(*choice, item.value, scanner, reading.remarks);
    const auto written = key + '=' + lower_case(item.value.text);
    request.insists_on_own_cards |= written == "j_exclusive=yes" || written == "mode=exclusive_process";
  } else if (key == "num") {
    request.count = read_gpu_count(item.value, false, scanner);
  } else if (key == "mps") {
    request.mps = read_mps(item.value, scanner, reading.remarks);
  } else if (key == "mig") {
    decline(Support::Refused, "-gpu mig", "a job gets whole cards", reading.remarks);
  } else if (key == "gtile") {
    if (item.value.text != "!") read_gpu_count(item.value, false, scanner);
    decline(Support::Noticed, "-gpu gtile", by_links, reading.remarks);
  } else {
    read_gpu_wish(item, request.wishes, scanner, reading.site);
  }
}

}  // namespace

bool read_gpu_wish(const Assignment& item, GpuWishes& wishes, const Scanner& scanner,
                   const LsfSettings& site) {
  const auto& [name, value] = item;
  if (name.text == "gmodel") {
    read_model(value, wishes, scanner);
  } else if (name.text == "gmem") {
    wishes.memory = scanner.read(value, [&](std::string_view text) { return read_size(text, site); });
  } else if (name.text == "glink" || name.text == "nvlink") {
    scanner.check_known(value, {"yes", "no"}, "a value of " + name.text);
    wishes.links = lower_case(value.text) == "yes" ? Links::P2p : Links::Any;
  } else {
    return false;
  }
  return true;
}

GpuRequest read_gpu_request(std::string_view text, Reading reading) {
  Scanner scanner(text, "Bad GPU requirement syntax");
  GpuRequest request;
  if (trim(scanner.rest()) == "-") return request;
  if (const auto count = to_integer(trim(scanner.rest())))
    scanner.refuse(scanner.place(), fmt::format("write a count as num={}", *count));
  do {
    read_gpu_item(take_assignment(scanner, ":"), request, scanner, reading);
  } while (scanner.take(":") && !scanner.done());
  if (!scanner.done()) scanner.miss("':'");
  return request;
}

}  // namespace gpuq::lsf
