#pragma once

// What is wrong with a GROMACS run, judged from the lines that its log's reader has picked out.

#include "md/log_format.h"

namespace gpuq::md::gromacs {

struct Clues {
  bool started = false;
  bool rerun = false;
  bool has_error = false;  // The log's ending quotes it.
  bool pme = false;
  bool gpu_can_update = true;       // As far as the integrator and the thermostat tell.
  std::optional<Quote> unstable{};  // A run can survive a few of these warnings.
  std::optional<Quote> oversubscribed{};
  std::optional<Quote> undetected{};
  std::optional<Quote> refused_card{};
  std::optional<Quote> mapping_without_pme{};
  std::optional<Quote> cpu_update{};
  std::optional<Quote> update_obstacle{};
};

void add_symptoms(RunLog& log, const Clues& clues);

// These two need no other line to be sure of.
void note_cpu_build(RunLog& log, const Line& line);
void note_blow_up(RunLog& log, Quote quote);

}  // namespace gpuq::md::gromacs
