#pragma once

#include "report/report.h"

namespace gpuq::report {

// Zero unless it is of a job that had a fraction of a card.
inline int card_parts_of(const Report& report) {
  return report.job && report.job->allocation ? report.job->allocation->card_parts : 0;
}

}  // namespace gpuq::report
