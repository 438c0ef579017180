// The files that MD programs save, and gpuq's packed records.

#include <fmt/format.h>

#include <algorithm>

#include "backend/job_stream.h"
#include "backend/slurm/job_folder.h"
#include "fuzz/target.h"
#include "job/packed.h"
#include "md/amber_files.h"
#include "md/gromacs_checkpoint.h"
#include "os/error.h"
#include "store/seal.h"

namespace gpuq::fuzz {
namespace {

void gromacs_checkpoint(std::string_view bytes) {
  const auto step = md::gromacs::step_of_checkpoint(put("state.cpt", bytes));
  if (!step) fail("it is no checkpoint");
  require(*step >= 0, "a step is not negative");
}

void amber_output(std::string_view bytes) {
  const auto file = put("output", bytes);
  for (const bool periodic : {false, true})
    md::amber::damage_in_restart(file, {.atoms = 22, .periodic = periodic});
  md::amber::end_of_mdout(file);
  const auto frames = md::amber::frames_in(".", {.file = file, .frame_lines = 2, .from_step_zero = true});
  require(frames >= 0 && frames <= std::ssize(bytes), "the frames fit in the file");
}

void packed_record(std::string_view bytes) {
  const auto job = unpacked<JobRecord>(bytes);
  label_of(job);
  name_of(job.state);
  require(!job.array || !job.array->tasks.empty(), "an array has tasks");
  const auto again = pack(job);
  require_success("a record unpacks as it was packed",
                  [&] { require(pack(unpacked<JobRecord>(again)) == again, "it stays the same"); });
}

void packed_payload(std::string_view bytes) {
  const auto payload = unpacked<Payload>(bytes);
  Payload again;
  for (const auto& piece : pack_in_pieces(payload)) unpack(piece, again);
  require(again == payload, "a payload unpacks as it was packed");
}

void packed_tasks(std::string_view bytes) {
  const auto tasks = unpacked<Indices>(bytes);
  require(tasks.size() >= 0 && (tasks - Indices(tasks)).empty(), "tasks can be counted");
}

void sealed_value(std::string_view bytes) {
  require(unsealed(sealed(bytes)) == bytes, "a value unseals as it was sealed");
  if (!unsealed(bytes)) fail("it is damaged");
}

void listing_frames(std::string_view bytes) {
  const auto jobs = protocol::read_job_stream(os::memory_file("").get(), std::string(bytes));
  if (!jobs) fail("it has no end");
  require(std::ranges::is_sorted(*jobs, {}, &JobRecord::id), "a listing is in order");
}

Words packed_seeds() {
  const cluster::JobFolder folder(GPUQ_SOURCE_DIR "/tests/node/data/format-1");
  const auto record = pack(folder.run(1).value().job);
  const auto payload = pack_in_pieces(folder.staged().orders.payload);
  std::string listing = "listing\n";
  protocol::write_frame(listing, protocol::Frame::Estimate, "2");
  for (const auto& job : {record, pack(folder.submitted().value())})
    protocol::write_frame(listing, protocol::Frame::Record, job);
  protocol::write_frame(listing, protocol::Frame::End);
  return {"record\n" + record,
          fmt::format("payload\n{}", fmt::join(payload, "")),
          "tasks\n" + pack(Indices::of({1, 3, 5, 8, 9})),
          listing,
          "seal\n" + record,
          "seal\n" + sealed(record)};
}

}  // namespace

Target binary_target() {
  return {"binary",
          {{"checkpoint", gromacs_checkpoint},
           {"amber", amber_output},
           {"record", packed_record},
           {"payload", packed_payload},
           {"tasks", packed_tasks},
           {"seal", sealed_value},
           {"listing", listing_frames}},
          packed_seeds};
}

}  // namespace gpuq::fuzz
