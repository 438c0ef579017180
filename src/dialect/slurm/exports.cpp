#include "dialect/slurm/exports.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "dialect/exports.h"
#include "os/error.h"
#include "os/file.h"
#include "syntax/amounts.h"

namespace gpuq::slurm {
namespace {

Words export_file_items(const std::string& name) {
  const auto path = to_integer(name) ? "/dev/fd/" + name : name;
  if (access(path.c_str(), R_OK) != 0) fail_errno("Could not open user environment file {}", name);
  const auto text = os::read_all(os::open_file(path, O_RDONLY).get(), max_environment_size);
  if (std::cmp_greater(text.size(), max_environment_size))
    fail("{} is larger than the limit of {} for an environment", name, format_size(max_environment_size));
  Words items;
  for (const auto item : split(text, '\0')) {
    if (!item.empty() && item.find('=') == std::string_view::npos)
      fail("{} holds '{}', which is not NAME=VALUE", name, item.substr(0, 40));
    items.emplace_back(item);
  }
  return items;
}

}  // namespace

os::Environment exported_environment(const Job& job, const os::Environment& all) {
  if (!job.exports && !job.export_file) return all;
  auto kept = always_exported(all);
  auto items = job.export_file ? export_file_items(*job.export_file) : Words();
  std::ranges::move(export_items(job.exports.value_or(""), "--export"), std::back_inserter(items));
  for (const auto& item : items) {
    const auto equals = item.find('=');
    if (lower_case(item) == "all") {
      kept.insert(all.begin(), all.end());
    } else if (item.starts_with("CUDA_VISIBLE_DEVICES=")) {
      fail(
          "CUDA_VISIBLE_DEVICES cannot be exported, since gpuq sets it to the job's cards; use --gres=gpu:N");
    } else if (equals != std::string::npos) {
      kept[item.substr(0, equals)] = item.substr(equals + 1);
    } else if (const auto found = all.find(item); found != all.end()) {
      kept.insert(*found);
    }
  }
  return kept;
}

}  // namespace gpuq::slurm
