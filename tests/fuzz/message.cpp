// What gpuq's processes say to each other, and leave for each other in files.

#include <sys/socket.h>

#include "backend/protocol.h"
#include "backend/slurm/job_folder.h"
#include "config/settings.h"
#include "daemon/vetting.h"
#include "fuzz/target.h"
#include "job/history.h"
#include "job/packed.h"
#include "os/error.h"
#include "stages/stage_book.h"
#include "step/pmi_server.h"
#include "store/tally.h"
#include "supervisor/believable.h"
#include "supervisor/instructions.h"
#include "supervisor/orders.h"
#include "tune/archive.h"

namespace gpuq::fuzz {
namespace {

// The callers of these catch the JSON library's exceptions too, and word the refusal themselves.
template <void (*Read)(std::string_view)>
void or_json_error(std::string_view text) {
  try {
    Read(text);
  } catch (const std::exception& error) {
    if (!std::string_view(error.what()).starts_with("[json.exception.")) throw;
    throw Error(error.what());
  }
}

void call_to_daemon(std::string_view text) {
  const auto call = protocol::decode_call(text.substr(0, protocol::call_length(text)));
  daemon::fault_in(call, {});
  const auto line = protocol::encode_call(call);
  require_success("a call reads as it is written", [&] {
    require(protocol::encode_call(protocol::decode_call(line)) == line, "it stays the same");
  });
}

// A mutation would seldom leave the length in the call's first line true.
void packed_submission(std::string_view bytes) {
  daemon::fault_in({protocol::Submit{"1", unpack_submission(bytes, protocol::max_call_values)}}, {});
}

void reply_of_daemon(std::string_view text) {
  protocol::encode_reply(protocol::decode_reply(take_line(text)));
}

void stored_history(std::string_view text) {
  encode_history(decode_history(text));
}

void attempt_file(std::string_view text) {
  const Attempt attempt(".");
  os::make_private_folder("./steps");
  for (const auto* name : {"started", "summary", "result", "steps/0"}) put(name, text);
  attempt.steps();
  const auto summary = believable_summary(attempt, {.allocation = Allocation{.gpus = {0}}, .owner = Owner{}});
  require(!summary || summary->cards.size() == 1, "a summary tells of the job's own cards");
  succeeds([&] { attempt.start_mark(); });
  attempt.result();
}

void supervisors_orders(std::string_view text) {
  decode_orders(text);
}

void supervisors_instructions(std::string_view text) {
  Instructions instructions;
  for (const auto line : split(text, '\n')) instructions.read(line);
}

void page_of_book(std::string_view text) {
  const stages::StageBook book(".");
  os::make_private_folder("./notes");
  for (const auto* name : {"tally", "notes/1"}) put(name, text);
  succeeds([&] { book.notes(); });
  book.tally();
}

void cluster_file(std::string_view text) {
  const cluster::JobFolder folder(".");
  for (const auto* name : {"./runs", "./machines"}) os::make_private_folder(name);
  for (const auto* name : {"job", "runs/0", "machines/0"}) put(name, text);
  folder.submitted();
  folder.run(0);
  folder.machine("0");
}

void kept_tuning(std::string_view text) {
  os::make_private_folder("./1");
  put("1/result", text);
  tune::Archive(".").read(1);
}

void database_tally(std::string_view text) {
  put(Tally::file_beside("jobs.db"), text);
  Tally("jobs.db").damage();
}

void pmi_lines(std::string_view text) {
  step::MpiProgress progress;
  step::PmiServer server(1, progress);
  const auto rank = server.connect(0);
  send(rank.get(), text.data(), text.size(), MSG_DONTWAIT);
  shutdown(rank.get(), SHUT_WR);
  os::Poller poller;
  server.watch(poller);
  poller.wait();
}

Words recorded_messages() {
  Words seeds;
  for (const auto& [parser, file] : {std::pair("call", "calls"), {"reply", "replies"}}) {
    const auto recorded = os::read_file(Path(GPUQ_SOURCE_DIR "/tests/formats/data/1") / file);
    for (const auto line : split(recorded, '\n')) seeds.push_back(fmt::format("{}\n{}\n", parser, line));
  }
  const auto first = protocol::decode_call(seeds.at(0).substr(seeds[0].find('\n') + 1));
  seeds.push_back("call\n" + protocol::encode_call(first));
  seeds.push_back("submission\n" + pack(std::get<protocol::Submit>(first.body).submission));
  return seeds;
}

}  // namespace

Target message_target() {
  return {"message",
          {{"call", or_json_error<call_to_daemon>},
           {"submission", packed_submission},
           {"reply", or_json_error<reply_of_daemon>},
           {"orders", or_json_error<supervisors_orders>},
           {"history", stored_history},
           {"attempt", attempt_file},
           {"book", page_of_book},
           {"cluster", cluster_file},
           {"instructions", supervisors_instructions},
           {"tuning", kept_tuning},
           {"tally", database_tally},
           {"pmi", pmi_lines}},
          recorded_messages};
}

}  // namespace gpuq::fuzz
