// scontrol update NodeName=HOST State=DRAIN|RESUME

#include <algorithm>
#include <optional>

#include "dialect/slurm/query/scontrol.h"
#include "os/environment.h"
#include "syntax/pasted.h"

namespace gpuq::slurm::query {
namespace {

std::string key_in(const std::string& word) {
  return plain_punctuation(word.substr(0, word.find('=')));
}

bool is_node_name(const std::string& word) {
  return abbreviates(key_in(word), "NodeName", 3);
}

void check_node_name(const std::string& name) {
  if (name != os::host_name() && name != "localhost" && lower_case(name) != "all")
    throw BareError(
        fmt::format("slurm_update error: Invalid node name specified; this machine is {}", os::host_name()));
}

bool is_drain(const std::string& state) {
  if (abbreviates(state, "DRAIN", 3)) return true;
  if (abbreviates(state, "RESUME", 3) || abbreviates(state, "UNDRAIN", 3) || abbreviates(state, "IDLE", 3))
    return false;
  throw BareError(fmt::format(
      "Invalid input: State={}. A node here takes DRAIN or RESUME; to end its jobs as well, cancel them.",
      state));
}

}  // namespace

bool names_node(const Words& words) {
  return std::ranges::any_of(words, is_node_name);
}

int update_node(const Words& words) {
  std::optional<bool> drains;
  std::string reason;
  for (const auto& word : words) {
    const auto equals = word.find('=');
    if (equals == std::string::npos) fail("'{}' is not of the form KEY=VALUE", word);
    const auto value = word.substr(equals + 1);
    if (is_node_name(word)) {
      check_node_name(value);
    } else if (abbreviates(key_in(word), "State", 1)) {
      drains = is_drain(value);
    } else if (abbreviates(key_in(word), "Reason", 1)) {
      reason = value;
    } else {
      throw BareError(
          fmt::format("Update of this parameter is not supported: {}. A node takes State and Reason.", word));
    }
  }
  if (!drains) throw BareError("No changes specified: give State=DRAIN or State=RESUME");
  if (*drains && reason.empty())
    throw BareError("You must specify a reason when DOWNING or DRAINING a node. Request denied");
  open_backend()->drain({.reason = *drains ? std::optional(reason) : std::nullopt});
  return 0;
}

}  // namespace gpuq::slurm::query
