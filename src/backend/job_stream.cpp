#include "backend/job_stream.h"

#include <sys/ioctl.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <utility>

#include "job/packed.h"
#include "os/error.h"
#include "os/fd.h"
#include "os/huge_pages.h"
#include "syntax/amounts.h"

namespace gpuq::protocol {
namespace {

using FrameLength = std::uint32_t;  // In this machine's byte order.
constexpr std::size_t frame_head = 1 + sizeof(FrameLength);
constexpr std::int64_t most_foreseen = 200'000;  // Room for more is made as they come.

// Takes the first frame off `bytes`, if it is whole.
std::optional<std::pair<Frame, std::string_view>> take_frame(std::string_view& bytes) {
  if (bytes.size() < frame_head) return std::nullopt;
  FrameLength length = 0;
  std::memcpy(&length, &bytes[1], sizeof length);
  if (bytes.size() - frame_head < length) return std::nullopt;
  const std::pair frame(static_cast<Frame>(bytes[0]), bytes.substr(frame_head, length));
  bytes.remove_prefix(frame_head + length);
  return frame;
}

// The daemon writes its next slice only once the socket is nearly empty, and should do that meanwhile.
bool read_all_there_is(int connection, std::string& received) {
  int waiting = 0;
  ioctl(connection, FIONREAD, &waiting);
  const auto enough = received.size() + std::max(waiting, 1);
  while (received.size() < enough) {
    if (!os::read_some(connection, received)) return false;
  }
  return true;
}

bool read_frames(int connection, std::string received,
                 const std::function<void(Frame, std::string_view)>& take) {
  do {
    std::string_view rest = received;
    while (const auto frame = take_frame(rest)) {
      const auto [kind, text] = *frame;
      if (kind == Frame::Failure) throw Error(std::string(text));
      if (kind == Frame::End) return true;
      take(kind, text);
    }
    received.erase(0, received.size() - rest.size());
  } while (read_all_there_is(connection, received));
  return false;
}

// In place, and each record moves once, because they are large and may be many.
void put_in_order(std::vector<JobRecord>& jobs) {
  std::vector<std::size_t> source(jobs.size());
  std::iota(source.begin(), source.end(), 0);
  std::vector<JobId> ids(jobs.size());
  std::ranges::transform(jobs, ids.begin(), &JobRecord::id);
  std::ranges::sort(source, {}, [&](std::size_t at) { return std::pair(ids[at], jobs.size() - at); });
  for (std::size_t first = 0; first < jobs.size(); ++first) {
    if (source[first] == first) continue;
    auto displaced = std::move(jobs[first]);
    auto at = first;
    for (; source[at] != first; at = std::exchange(source[at], at)) jobs[at] = std::move(jobs[source[at]]);
    jobs[at] = std::move(displaced);
    source[at] = at;
  }
  jobs.erase(std::ranges::unique(jobs, {}, &JobRecord::id).begin(), jobs.end());
}

}  // namespace

void write_frame(std::string& out, Frame kind, std::string_view text, std::string_view more) {
  const auto length = static_cast<FrameLength>(text.size() + more.size());
  out += static_cast<char>(kind);
  out.append(reinterpret_cast<const char*>(&length), sizeof length).append(text).append(more);
}

std::optional<std::vector<JobRecord>> read_job_stream(int connection, std::string received) {
  std::vector<JobRecord> jobs;
  const bool is_whole = read_frames(connection, std::move(received), [&](Frame kind, std::string_view text) {
    if (kind == Frame::Estimate)
      os::reserve_in_huge_pages(jobs,
                                std::clamp<std::int64_t>(to_integer(text).value_or(0), 0, most_foreseen));
    if (kind == Frame::Record) unpack(text, jobs.emplace_back());
  });
  if (!is_whole) return std::nullopt;
  put_in_order(jobs);
  return jobs;
}

bool visit_job_stream(int connection, std::string received, const JobVisitor& visit) {
  return read_frames(connection, std::move(received), [&](Frame kind, std::string_view text) {
    if (kind == Frame::Record) visit(unpacked<JobRecord>(text));
  });
}

}  // namespace gpuq::protocol
