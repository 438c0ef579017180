// What a shared queue's daemon has other processes do, because the name service may keep them waiting.

#include <unistd.h>

#include <utility>

#include "cli/commands.h"
#include "cli/usage.h"
#include "os/peer.h"
#include "supervisor/owner.h"
#include "syntax/amounts.h"

namespace gpuq::cli {
namespace {

std::uint32_t account_number(const Usage& usage, const std::string& word) {
  const auto number = to_integer(word);
  // The highest of all tells the kernel to leave an id as it is.
  if (!number || *number < 0 || std::cmp_greater_equal(*number, os::Peer().uid))
    fail_usage(usage, "an id must be a number");
  return static_cast<std::uint32_t>(*number);
}

}  // namespace

int names_of(const Words& words) {
  constexpr Usage usage{
      .synopsis = "names-of UID",
      .about = "Prints a user's name, and then its groups', as the `admins` setting would give them.",
      .examples = "gpuq names-of 1000",
  };
  const auto operands = parse_arguments(usage, {}, words);
  if (operands.size() != 1) fail_usage(usage, "name one user, by number");
  const auto account = os::look_up_account(account_number(usage, operands[0]), os::Peer().gid);
  if (account.name.empty()) return 1;
  fmt::print("{}\n", account.name);
  for (const auto& group : os::group_names(account)) fmt::print("@{}\n", group);
  return 0;
}

int as_user(const Words& words) {
  constexpr Usage usage{
      .synopsis = "as-user UID GID -- COMMAND...",
      .about = "Runs a command as a job's owner, for root's daemon.",
      .examples = "gpuq as-user 1000 1000 -- id",
  };
  if (words.size() < 4 || words[2] != "--") {
    parse_arguments(usage, {}, words);
    fail_usage(usage, "as-user is for the daemon to run");
  }
  if (getuid() != 0) fail("only root can run a command as another user");
  return run_as_user({account_number(usage, words[0]), account_number(usage, words[1])},
                     {words.begin() + 3, words.end()});
}

}  // namespace gpuq::cli
