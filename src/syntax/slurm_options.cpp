#include "syntax/slurm_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "os/error.h"
#include "syntax/pasted.h"
#include "syntax/text.h"

namespace gpuq {
namespace {

struct KeptOption {
  std::string_view name;
  std::string_view reason;
};

constexpr std::string_view say_it_to_gpuq = "gpuq has to know of it, so use its own option";
constexpr std::string_view not_about_the_job = "it changes what sbatch does, not the job";

constexpr auto kept_options = std::to_array<KeptOption>({
    {"array", say_it_to_gpuq},
    {"chdir", say_it_to_gpuq},
    {"clusters", "gpuq follows the jobs of one cluster; set SLURM_CONF to the other's"},
    {"comment", "gpuq finds its jobs by their comments"},
    {"error", say_it_to_gpuq},
    {"export-file", "the job starts with the environment it was submitted from"},
    {"gid", "a job runs as the user who submits it"},
    {"gpus-per-node", say_it_to_gpuq},
    {"gpus-per-socket", say_it_to_gpuq},
    {"gpus-per-task", say_it_to_gpuq},
    {"help", not_about_the_job},
    {"input", say_it_to_gpuq},
    {"job-name", say_it_to_gpuq},
    {"nodes", say_it_to_gpuq},
    {"ntasks-per-gpu", say_it_to_gpuq},
    {"open-mode", say_it_to_gpuq},
    {"output", say_it_to_gpuq},
    {"parsable", not_about_the_job},
    {"quiet", not_about_the_job},
    {"test-only", not_about_the_job},
    {"uid", "a job runs as the user who submits it"},
    {"usage", not_about_the_job},
    {"version", not_about_the_job},
    {"wait", say_it_to_gpuq},
    {"wrap", not_about_the_job},
});

// Without its value, sbatch would take the next option for it.
constexpr std::string_view options_with_values =
    "account acctg-freq batch bb bbf begin cluster-constraint constraint container "
    "core-spec cores-per-socket cpu-freq cpus-per-gpu cpus-per-task deadline delay-boot "
    "dependency distribution exclude extra-node-info gpu-bind gpu-freq gres gres-flags hint "
    "kill-on-invalid-dep licenses mail-type mail-user mcs-label mem mem-bind mem-per-cpu "
    "mem-per-gpu mincpus network nodefile nodelist ntasks ntasks-per-core ntasks-per-node "
    "ntasks-per-socket partition power prefer priority profile qos reservation signal "
    "sockets-per-node switches thread-spec threads-per-core time time-min tmp wait-all-nodes wckey";

std::string_view resource_of(std::string_view item) {
  if (item.starts_with("gres:") || item.starts_with("gres/")) item.remove_prefix(5);
  return item.substr(0, item.find(':'));
}

}  // namespace

std::string_view name_of_slurm_option(std::string_view option) {
  return option.substr(0, option.find('=')).substr(2);
}

std::string parse_slurm_option(std::string_view text) {
  std::string option(trim(plain_punctuation(text)));
  // A word processor makes one dash of two.
  if (option.starts_with('-') && !trim(text).starts_with('-') && !option.starts_with("--"))
    option.insert(0, "-");
  const auto name = option.starts_with("--") ? name_of_slurm_option(option) : "";
  if (!is_plain_name(name, "-_") || name.starts_with('-') || printable(option) != option)
    fail("'{}' is not one of sbatch's long options; write it as one word, such as --qos=long", text);

  // sbatch takes any prefix of a name, unless that is a name itself.
  const bool is_other_option = name == "ntasks";
  for (const auto& kept : kept_options) {
    if (kept.name.starts_with(name) && !is_other_option)
      fail("--{} cannot be passed to Slurm: {}", name, kept.reason);
  }
  for (const auto full_name : split(options_with_values, ' ')) {
    if (full_name.starts_with(name) && option.find('=') == std::string::npos)
      fail("--{0} needs a value in the same word: --{0}=VALUE", name);
  }
  if (SlurmOptions({option}).has_gres("gpu"))
    fail("GPUs in --gres cannot be passed to Slurm: {}", say_it_to_gpuq);
  return option;
}

void SlurmOptions::set(std::string_view name, std::string_view value) {
  Words items{std::string(value)};
  if (name == "gres") {
    for (const auto item : split(value, ',')) {
      const auto others = fmt::to_string(fmt::join(gres_other_than(resource_of(item)), ","));
      remove({name});
      if (!others.empty()) words_.push_back("--gres=" + others);
    }
    if (const auto others = this->value(name)) items.push_back(*others);
  }
  if (is_among(name, slurm_option::memory)) remove(slurm_option::memory);
  if (name == "cpus-per-task" || name == "cpus-per-gpu") remove({"cpus-per-task", "cpus-per-gpu"});
  if (name == "requeue" || name == "no-requeue") remove({"requeue", "no-requeue"});
  remove({name});
  words_.push_back(value.empty() ? fmt::format("--{}", name)
                                 : fmt::format("--{}={}", name, fmt::join(items, ",")));
}

void SlurmOptions::set_all(const Words& later) {
  for (const std::string_view option : later) {
    const auto name = name_of_slurm_option(option);
    const auto equals = option.find('=');
    // "--exclude=" takes an earlier list back, and without its '=' would swallow the next word.
    if (equals == option.size() - 1)
      remove({name});
    else
      set(name, equals == std::string_view::npos ? "" : option.substr(equals + 1));
  }
}

void SlurmOptions::remove(Names names) {
  std::erase_if(words_, [&](const std::string& word) { return is_among(name_of_slurm_option(word), names); });
}

void SlurmOptions::remove_gpus() {
  remove(slurm_option::gpus);
  remove_gres("gpu");
}

void SlurmOptions::remove_gres(std::string_view resource) {
  const auto others = gres_other_than(resource);
  remove({"gres"});
  if (!others.empty()) set("gres", fmt::to_string(fmt::join(others, ",")));
}

bool SlurmOptions::has(Names names) const {
  return std::ranges::any_of(
      words_, [&](const std::string& word) { return is_among(name_of_slurm_option(word), names); });
}

bool SlurmOptions::has_gres(std::string_view resource) const {
  return gres_other_than(resource).size() < split(value("gres").value_or(""), ',').size();
}

bool SlurmOptions::asks_for_gpus() const {
  return has_gres("gpu") || has(slurm_option::gpus) || has({"ntasks-per-gpu"});
}

std::optional<std::string> SlurmOptions::value(std::string_view name) const {
  std::optional<std::string> last;
  for (const auto& word : words_) {
    if (name_of_slurm_option(word) == name) last = word.substr(std::min(word.size(), name.size() + 3));
  }
  return last;
}

Words SlurmOptions::gres_other_than(std::string_view resource) const {
  Words others;
  const auto list = value("gres").value_or("");
  for (const auto item : split(list, ',')) {
    if (lower_case(resource_of(item)) != resource) others.emplace_back(item);
  }
  return others;
}

}  // namespace gpuq
