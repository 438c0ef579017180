#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/settings.h"
#include "daemon/queue.h"

namespace gpuq::daemon {

// The program that takes an address as its last argument and a message on its input, if there is one.
std::optional<std::vector<std::string>> mail_command(const Settings& settings);

// Only after a commit. It does not wait for the mail to go, and a failure shows only in the log.
void send_mail(const Queue::Milestone& milestone, Queue& queue, const Settings& settings);

}  // namespace gpuq::daemon
