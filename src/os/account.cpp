#include "os/account.h"

#include <grp.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "os/error.h"

namespace gpuq::os {
namespace {

Account present_account() {
  Account account{geteuid(), getegid(), std::vector<gid_t>(std::max(getgroups(0, nullptr), 0))};
  if (getgroups(static_cast<int>(account.groups.size()), account.groups.data()) < 0)
    fail_errno("cannot list this process's groups");
  return account;
}

// A change of ids normally closes a process's memory and descriptors to the user, but that is a setting.
bool set_effective_user(uid_t uid) {
  return seteuid(uid) == 0 && (uid == 0 || prctl(PR_SET_DUMPABLE, 0) == 0);
}

bool take_on(const Account& account) {
  return seteuid(0) == 0 && setgroups(account.groups.size(), account.groups.data()) == 0 &&
         setegid(account.gid) == 0 && set_effective_user(account.uid);
}

// To go on with the wrong rights would be worse than to end.
void insist_on(bool changed) {
  if (!changed) std::abort();
}

}  // namespace

Account look_up_account(uid_t uid, gid_t gid) {
  Account account{uid, gid, {gid}};
  const passwd* entry = getpwuid(uid);
  if (entry == nullptr) return account;
  account.name = entry->pw_name;
  account.home = entry->pw_dir;
  const gid_t usual = entry->pw_gid;
  int count = 64;
  do {
    account.groups.resize(count);
  } while (getgrouplist(account.name.c_str(), usual, account.groups.data(), &count) < 0 &&
           std::cmp_greater(count, account.groups.size()));
  account.groups.resize(count);
  if (std::ranges::count(account.groups, gid) == 0) account.groups.push_back(gid);
  return account;
}

std::vector<std::string> group_names(const Account& account) {
  std::vector<std::string> names;
  for (const gid_t gid : account.groups) {
    if (const group* entry = getgrgid(gid)) names.emplace_back(entry->gr_name);
  }
  return names;
}

ActingAs::ActingAs(const std::optional<Account>& account) {
  if (!account) return;
  if (getuid() != 0) fail("only root can act as user {}", account->uid);
  before_ = present_account();
  if (take_on(*account)) return;
  const auto cause = std::generic_category().message(errno);
  take_on(*before_);
  insist_on(geteuid() == before_->uid && getegid() == before_->gid);
  fail("cannot act as user {}: {}", account->uid, cause);
}

ActingAs::~ActingAs() {
  if (before_) insist_on(take_on(*before_));
}

AsRoot::AsRoot() : acting_as_(getuid() == 0 ? geteuid() : 0) {
  if (acting_as_ != 0) insist_on(seteuid(0) == 0);
}

AsRoot::~AsRoot() {
  const int pending = errno;
  if (acting_as_ != 0) insist_on(set_effective_user(acting_as_));
  errno = pending;
}

void give_up_root() {
  const uid_t uid = geteuid();
  const gid_t gid = getegid();
  if (getuid() == uid && getgid() == gid) return;
  insist_on(setresgid(gid, gid, gid) == 0 && setresuid(uid, uid, uid) == 0);
}

}  // namespace gpuq::os
