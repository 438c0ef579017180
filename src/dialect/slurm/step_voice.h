#pragma once

#include "dialect/slurm/options.h"
#include "step/plan.h"

namespace gpuq::slurm {

// A step's variables, file names and messages, as Slurm has them.
class StepVoice : public step::Voice {
 public:
  StepVoice(const Invocation& call, const step::Site& site, const step::Plan& plan);

  step::TaskSetup set_up(const step::Place& place) const override;

  void queued() const override;
  void left_queue() const override;
  void tasks_failed(const std::vector<int>& ranks, int wait_status) const override;
  void input_cut(const std::vector<int>& ranks) const override;
  void ending(int step, const Outcome& why) const override;
  void warn(std::string_view text) const override;
  void error(std::string_view text) const override;
  void cannot_run(const std::string& program, std::string_view cause) const override;

 private:
  os::Environment variables_for(const step::Place& place) const;
  Path file_for(const std::string& choice, const step::Place& place) const;

  const Invocation& call_;
  const step::Plan& plan_;
  JobRecord job_;  // As much of it as file names need.
  bool cards_are_fenced_;
  std::vector<Words> programs_;
};

}  // namespace gpuq::slurm
