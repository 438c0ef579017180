#include "step/pmi_server.h"

#include <fcntl.h>
#include <sys/socket.h>

#include "os/error.h"
#include "os/socket.h"
#include "syntax/amounts.h"
#include "syntax/text.h"

namespace gpuq::step {
namespace {

constexpr std::size_t longest_pmi_line = 65536;

std::string pmi_field(std::string_view line, std::string_view key) {
  for (const auto word : split(line, ' ')) {
    if (word.starts_with(key) && word.substr(key.size()).starts_with('='))
      return std::string(word.substr(key.size() + 1));
  }
  return "";
}

// A rank awaits each answer, so one that lets them pile up is not speaking PMI, and must not hold up the
// step.
void answer_or_hang_up(os::Fd& socket, const std::string& line) {
  if (socket && os::send_some(socket, line + '\n') != line.size() + 1) socket.close();
}

}  // namespace

PmiServer::PmiServer(int ranks, MpiProgress& progress) : peers_(ranks), progress_(progress) {
  table_["PMI_process_mapping"] = fmt::format("(vector,(0,1,{}))", ranks);  // All on one node.
}

os::Fd PmiServer::connect(int rank) {
  auto [ours, theirs] = os::socket_pair(SOCK_STREAM);
  fcntl(ours.get(), F_SETFL, O_NONBLOCK);
  peers_.at(rank).socket = std::move(ours);
  return std::move(theirs);
}

void PmiServer::watch(os::Poller& poller) {
  for (int rank = 0; rank < std::ssize(peers_); ++rank) {
    if (peers_[rank].socket) poller.on_readable(peers_[rank].socket.get(), [this, rank] { listen_to(rank); });
  }
}

void PmiServer::listen_to(int rank) {
  auto& [socket, said] = peers_[rank];
  if (!os::read_some(socket.get(), said) || said.size() > longest_pmi_line) socket.close();
  for (auto end = said.find('\n'); end != std::string::npos; end = said.find('\n')) {
    const auto reply = answer(rank, std::string_view(said).substr(0, end));
    if (!reply.empty()) answer_or_hang_up(socket, reply);
    said.erase(0, end + 1);
  }
}

std::string PmiServer::answer(int rank, std::string_view line) {
  const auto command = pmi_field(line, "cmd");
  if (command == "init") {
    progress_.joined.insert(rank);
    return fmt::format("cmd=response_to_init pmi_version=1 pmi_subversion=1 rc={}",
                       pmi_field(line, "pmi_version") == "1" ? 0 : -1);
  }
  if (command == "get_maxes") return "cmd=maxes kvsname_max=256 keylen_max=64 vallen_max=1024 rc=0";
  if (command == "get_appnum") return "cmd=appnum appnum=0 rc=0";
  if (command == "get_my_kvsname") return "cmd=my_kvsname kvsname=step rc=0";
  if (command == "get_universe_size") return fmt::format("cmd=universe_size size={} rc=0", peers_.size());
  if (command == "put") {
    table_[pmi_field(line, "key")] = pmi_field(line, "value");
    return "cmd=put_result rc=0 msg=success";
  }
  if (command == "get") {
    const auto found = table_.find(pmi_field(line, "key"));
    if (found == table_.end()) return "cmd=get_result rc=-1 msg=no_such_key value=unknown";
    return "cmd=get_result rc=0 msg=success value=" + found->second;
  }
  if (command == "barrier_in") {
    if (++at_barrier_ < peers_.size()) return "";
    at_barrier_ = 0;
    for (auto& peer : peers_) answer_or_hang_up(peer.socket, "cmd=barrier_out rc=0");
    return "";
  }
  if (command == "finalize") {
    progress_.finished.insert(rank);
    return "cmd=finalize_ack rc=0";
  }
  if (command == "abort") {
    const auto code = static_cast<int>(to_integer(pmi_field(line, "exitcode")).value_or(1));
    if (!progress_.abort) progress_.abort = {rank, code};
    return "";
  }
  // Such as spawning more ranks. The caller takes an unexpected answer as a failure.
  return "cmd=unsupported rc=-1 msg=gpuq_does_not_offer_this";
}

}  // namespace gpuq::step
