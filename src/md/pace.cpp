#include "md/pace.h"

#include <utility>

namespace gpuq::md {

std::optional<double> Pace::add(std::int64_t step, Time time) {
  const Point now{step, time};
  if (!older_ || step < newer_.step) older_ = newer_ = now;
  if (time - newer_.time >= std::chrono::minutes(10)) older_ = std::exchange(newer_, now);
  const std::chrono::duration<double> span = time - older_->time;
  if (step <= older_->step || span.count() < 0.5) return std::nullopt;
  return static_cast<double>(step - older_->step) / span.count();
}

}  // namespace gpuq::md
