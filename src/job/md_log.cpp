#include "job/md_log.h"

#include <algorithm>

namespace gpuq::md {

std::string_view name_of(Ending ending) {
  switch (ending) {
    case Ending::Finished: return "finished";
    case Ending::Stopped: return "stopped";
    case Ending::Failed: return "failed";
    default: return "incomplete";
  }
}

const Symptom* find_symptom(const RunLog& log, std::string_view tag) {
  const auto found = std::ranges::find(log.symptoms, tag, &Symptom::tag);
  return found == log.symptoms.end() ? nullptr : &*found;
}

}  // namespace gpuq::md
