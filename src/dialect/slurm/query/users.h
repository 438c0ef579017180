#pragma once

#include <optional>
#include <string>

namespace gpuq::slurm::query {

struct User {
  std::string name{};
  std::string uid{};  // Like the next two, empty if this host does not know the name.
  std::string group{};
  std::string gid{};
};

const User& user_named(const std::string& name);

// The name of a user given by name or number; nothing if there is no such user.
std::optional<std::string> find_user(const std::string& name_or_id);

}  // namespace gpuq::slurm::query
