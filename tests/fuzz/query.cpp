// The command lines of Slurm's and LSF's query commands. An input's first line is the command's words, and
// any others are its variables. Each command ends where it would open the back end.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <utility>

#include "dialect/lsf/query/commands.h"
#include "dialect/slurm/query/commands.h"
#include "fuzz/target.h"
#include "os/error.h"

namespace gpuq::fuzz {
namespace {

// Stands in for stdout or stderr while it lives.
class Overheard {
 public:
  explicit Overheard(std::FILE*& stream)
      : stream_(stream),
        usual_(std::exchange(stream, fopencookie(this, "w", {nullptr, hear, nullptr, nullptr}))) {
    std::setvbuf(stream, nullptr, _IONBF, 0);
  }
  ~Overheard() { std::fclose(std::exchange(stream_, usual_)); }
  Overheard(const Overheard&) = delete;
  Overheard& operator=(const Overheard&) = delete;

  std::string text;
  // A command catches every exception and prints it, so only while it prints can one tell a find from a
  // refusal.
  std::exception_ptr failure;

 private:
  static ssize_t hear(void* cookie, const char* bytes, std::size_t size) {
    auto& self = *static_cast<Overheard*>(cookie);
    self.text.append(bytes, size);
    self.failure = std::current_exception();
    return static_cast<ssize_t>(size);
  }

  std::FILE*& stream_;
  std::FILE* usual_;
};

// With a back end that does not exist, and only such variables as cannot name another.
class QueryVariables {
 public:
  explicit QueryVariables(std::string_view lines) : entries_(words_between(lines, '\n')) {
    std::erase_if(entries_, [](const std::string& entry) {
      return !is_among(entry.substr(0, entry.find('_')), {"SQUEUE", "SINFO", "SACCT", "SCANCEL", "LSB"}) ||
             entry.find('=') == std::string::npos;
    });
    entries_.emplace_back("GPUQ_BACKEND=none");
    for (auto& entry : entries_) putenv(entry.data());
  }
  ~QueryVariables() {
    for (const auto& entry : entries_) unsetenv(entry.substr(0, entry.find('=')).c_str());
  }
  QueryVariables(const QueryVariables&) = delete;
  QueryVariables& operator=(const QueryVariables&) = delete;

 private:
  Words entries_;
};

void query_line(int (*command)(const Words&), std::string_view text) {
  const auto words = words_between(take_line(text), ' ');
  const QueryVariables variables(text);
  const Overheard output(stdout);
  const Overheard errors(stderr);
  const int status = command(words);
  require(status == 0 || !errors.text.empty(), "a refusal says why");
  require((output.text + errors.text).find('\x1b') == std::string::npos, "no word can drive a terminal");
  if (!errors.failure) return;
  try {
    std::rethrow_exception(errors.failure);
  } catch (const Error& error) {
    if (!std::string_view(error.what()).starts_with("GPUQ_BACKEND is 'none'")) throw;
  }
}

template <int (*Command)(const Words&)>
void line_of(std::string_view text) {
  query_line(Command, text);
}

}  // namespace

Target query_target() {
  return {"query",
          {{"squeue", line_of<slurm::squeue>},
           {"sinfo", line_of<slurm::sinfo>},
           {"sacct", line_of<slurm::sacct>},
           {"sacctmgr", line_of<slurm::sacctmgr>},
           {"scancel", line_of<slurm::scancel>},
           {"scontrol", line_of<slurm::scontrol>},
           {"bjobs", line_of<lsf::bjobs>},
           {"bhist", line_of<lsf::bhist>},
           {"bpeek", line_of<lsf::bpeek>},
           {"bkill", line_of<lsf::bkill>},
           {"bstop", line_of<lsf::bstop>},
           {"bresume", line_of<lsf::bresume>},
           {"bqueues", line_of<lsf::bqueues>},
           {"bhosts", line_of<lsf::bhosts>},
           {"lsload", line_of<lsf::lsload>},
           {"lshosts", line_of<lsf::lshosts>},
           {"lsid", line_of<lsf::lsid>}}};
}

}  // namespace gpuq::fuzz
