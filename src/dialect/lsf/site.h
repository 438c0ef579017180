#pragma once

// What differs from one LSF site to the next.

#include <string_view>

#include "config/lsf_settings.h"
#include "dialect/draft.h"

namespace gpuq::lsf {

// The [lsf] settings. If they name no memory unit, it is that of an lsf.conf, where workflow tools find
// theirs.
LsfSettings site_settings();

// What options are read with.
struct Reading {
  const LsfSettings& site;
  Remarks& remarks;
};

// gpu, gpu4 and the site's own, which a load script reports and LSF reserves for each slot.
bool is_site_gpu_name(std::string_view name, const LsfSettings& site);

// Those, and LSF's own ngpus names.
bool is_gpu_name(std::string_view name, const LsfSettings& site);

// A size with a unit, or a bare number of the site's unit, or else of megabytes.
Bytes read_size(std::string_view text, const LsfSettings& site);

}  // namespace gpuq::lsf
