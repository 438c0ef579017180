#include "dialect/slurm/query/users.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include <map>
#include <utility>

#include "os/environment.h"
#include "syntax/amounts.h"

namespace gpuq::slurm::query {
namespace {

User with_ids(const std::string& name, uid_t uid, gid_t gid) {
  const group* entry = getgrgid(gid);
  return {name, std::to_string(uid), entry != nullptr ? entry->gr_name : std::to_string(gid),
          std::to_string(gid)};
}

User look_up(const std::string& name) {
  if (const passwd* entry = getpwnam(name.c_str())) return with_ids(name, entry->pw_uid, entry->pw_gid);
  // In a container, a user may have only a number.
  return name == os::user_name() ? with_ids(name, getuid(), getgid()) : User{name};
}

}  // namespace

const User& user_named(const std::string& name) {
  // A look-up may go to a directory server, and a listing has many rows.
  static std::map<std::string, User> known;
  const auto found = known.find(name);
  return found != known.end() ? found->second : known[name] = look_up(name);
}

std::optional<std::string> find_user(const std::string& name_or_id) {
  if (!user_named(name_or_id).uid.empty()) return name_or_id;
  const auto id = to_integer(name_or_id);
  if (!id || !std::in_range<uid_t>(*id)) return std::nullopt;
  const passwd* entry = getpwuid(static_cast<uid_t>(*id));
  return entry != nullptr ? entry->pw_name : name_or_id;
}

}  // namespace gpuq::slurm::query
