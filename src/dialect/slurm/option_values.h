#pragma once

// Readers for the values of Slurm's options. Each fails in Slurm's words, followed by the right form.

#include <string>
#include <string_view>

#include "dialect/draft.h"
#include "dialect/slurm/job.h"

namespace gpuq::slurm {

struct Argument {
  std::string_view option;
  std::string value;
  Remarks& remarks;
};

[[noreturn]] void refuse_value(const Argument& argument, std::string_view form);

std::string any_text_in(const Argument& argument);
std::string text_in(const Argument& argument);  // Not empty.
bool yes_in(const Argument& argument);          // Also if the value is left out.
int count_in(const Argument& argument);
int nodes_in(const Argument& argument);  // Of a range, the least.
int niceness_in(const Argument& argument);
JobId job_id_in(const Argument& argument);
Bytes size_in(const Argument& argument);
SlurmGpus gpus_in(const Argument& argument);
Seconds time_in(const Argument& argument);
Seconds patience_in(const Argument& argument);
Time date_in(const Argument& argument);
TimeWarning warning_in(const Argument& argument);
TaskArray array_in(const Argument& argument);
Dependencies dependencies_in(const Argument& argument);
bool appending_in(const Argument& argument);
bool exclusive_in(const Argument& argument);

// For options whose value is not simply one member of the job.
void set_gres(Job& job, const Argument& argument);
void set_layout(Job& job, const Argument& argument);
void set_hint(Job& job, const Argument& argument);
void add_mail_types(Job& job, const Argument& argument);
void check_wanted_nodes(Job& job, const Argument& argument);
void check_excluded_nodes(Job& job, const Argument& argument);

}  // namespace gpuq::slurm
