#include "dialect/lsf/site.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "config/instance.h"
#include "config/settings_in_force.h"
#include "syntax/amounts.h"

namespace gpuq::lsf {
namespace {

std::optional<Bytes> unit_in_lsf_conf() {
  const Path folder = os::variable("LSF_ENVDIR").value_or(os::variable("LSF_CONFDIR").value_or("/etc"));
  const auto text = os::try_read_file(folder / "lsf.conf").value_or("");
  std::optional<Bytes> unit;
  for (const auto line : split(text, '\n')) {
    const auto sides = split(line.substr(0, line.find('#')), '=');
    if (sides.size() != 2 || trim(sides[0]) != "LSF_UNIT_FOR_LIMITS") continue;
    std::string name(trim(sides[1]));
    std::erase(name, '"');
    try {
      unit = parse_size("1" + name);
    } catch (const Error&) {
      fail("LSF_UNIT_FOR_LIMITS in {}/lsf.conf must be KB, MB, GB or TB", folder.native());
    }
  }
  return unit;
}

}  // namespace

LsfSettings site_settings() {
  const auto settings = settings_in_force(Instance::from_environment());
  auto site = settings.lsf;
  if (!site.memory_unit) site.memory_unit = unit_in_lsf_conf();
  return site;
}

bool is_site_gpu_name(std::string_view name, const LsfSettings& site) {
  return name == "gpu" || name == "gpu4" || std::ranges::count(site.gpu_resources, name) > 0;
}

bool is_gpu_name(std::string_view name, const LsfSettings& site) {
  constexpr auto own = std::to_array<std::string_view>(
      {"ngpus", "ngpus_physical", "ngpus_excl_p", "ngpus_excl_t", "ngpus_shared"});
  return is_site_gpu_name(name, site) || std::ranges::count(own, name) > 0;
}

Bytes read_size(std::string_view text, const LsfSettings& site) {
  const bool is_bare = !text.empty() && text.find_first_not_of("0123456789.") == std::string_view::npos;
  if (!is_bare) return parse_size(text);
  // format_size(gibibyte) is "1G".
  return parse_size(fmt::format("{}{}", text, format_size(site.memory_unit.value_or(mebibyte)).substr(1)));
}

}  // namespace gpuq::lsf
