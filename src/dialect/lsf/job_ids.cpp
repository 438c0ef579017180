#include "dialect/lsf/job_ids.h"

#include <fmt/format.h>

#include "syntax/amounts.h"
#include "syntax/job_refs.h"
#include "syntax/text.h"

namespace gpuq::lsf {

JobRef parse_lsf_id(std::string_view text) {
  const auto bracket = text.find('[');
  if (bracket == std::string_view::npos || !text.ends_with(']')) return parse_job_id(text);
  return {parse_job_id(text.substr(0, bracket)),
          parse_indices(text.substr(bracket + 1, text.size() - bracket - 2))};
}

std::string lsf_id(const JobRef& job) {
  return job.tasks ? fmt::format("{}[{}]", job.id, format_indices(*job.tasks)) : fmt::format("{}", job.id);
}

bool name_matches(std::string_view wanted, std::string_view name) {
  const auto pieces = split(wanted, '*');
  if (pieces.size() < 2) return wanted == name;
  if (!name.starts_with(pieces.front())) return false;
  name.remove_prefix(pieces.front().size());
  for (std::size_t at = 1; at + 1 < pieces.size(); ++at) {
    const auto found = name.find(pieces[at]);
    if (found == std::string_view::npos) return false;
    name.remove_prefix(found + pieces[at].size());
  }
  return name.ends_with(pieces.back());
}

}  // namespace gpuq::lsf
