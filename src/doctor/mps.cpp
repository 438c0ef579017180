#include "doctor/mps.h"

#include "mps/control.h"

namespace gpuq::doctor {

MpsFacts look_at_mps() {
  std::error_code unseen;
  return {mps::find_control_program().has_value(),
          std::filesystem::is_socket("/tmp/nvidia-mps/control", unseen)};
}

Check check_mps(const MpsFacts& facts) {
  if (facts.serves_machine) {
    return {"mps", Verdict::Advice,
            "An MPS daemon seems to serve the whole machine, from /tmp/nvidia-mps. "
            "Jobs join it unasked, and its server makes cards look busy.",
            "Have its owner run `echo quit | nvidia-cuda-mps-control`. A job gets its own with --mps."};
  }
  if (facts.is_installed)
    return {"mps", Verdict::Fine, "MPS is installed, for `gpuq farm --per-gpu` and `gpuq submit --mps`."};
  return {"mps", Verdict::Advice, "MPS is not on PATH, so several runs on one card can only take turns.",
          "Install nvidia-cuda-mps-control, which comes with the driver's compute utilities."};
}

}  // namespace gpuq::doctor
