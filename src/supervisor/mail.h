#pragma once

#include <optional>
#include <string>

#include "job/record.h"
#include "syntax/text.h"

namespace gpuq {

// The program that takes an address as its last argument and a message on its input, if there is one.
std::optional<Words> find_mail_command(Words configured);

// To the address that the job gave; it must have asked for mail. `news` follows "Job 7 ", and `details` are
// whole lines. It does not wait for the mail to go.
void mail_news(Words command, const JobRecord& job, const std::string& label, const std::string& news,
               const std::string& details);

}  // namespace gpuq
