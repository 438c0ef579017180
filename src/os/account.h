#pragma once

// Users' accounts, and how root acts as one.

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace gpuq::os {

struct Account {
  uid_t uid = 0;
  gid_t gid = 0;
  std::vector<gid_t> groups{};
  std::string name{};  // Empty if the name service does not know it.
  std::string home{};
};

// These two take as long as the name service does. `gid` is the group that the user is working in.
Account look_up_account(uid_t uid, gid_t gid);
std::vector<std::string> group_names(const Account& account);

// While it lasts, root has only that account's rights, and is that user to the peers of its sockets. Its real
// id stays root's, so the user can neither signal nor trace it. Given no account, it does nothing.
class ActingAs {
 public:
  explicit ActingAs(const std::optional<Account>& account);
  ActingAs(const ActingAs&) = delete;
  ActingAs& operator=(const ActingAs&) = delete;
  ~ActingAs();

 private:
  std::optional<Account> before_;
};

// Within an ActingAs, root's own rights for a while. Anywhere else it does nothing.
class AsRoot {
 public:
  AsRoot();
  AsRoot(const AsRoot&) = delete;
  AsRoot& operator=(const AsRoot&) = delete;
  ~AsRoot();

 private:
  uid_t acting_as_;
};

// Within an ActingAs, becomes that user for good, and must then end or exec without leaving it. A program
// that is started without this has root's rights again. Anywhere else it does nothing.
void give_up_root();

}  // namespace gpuq::os
