#include "cli/page_output.h"

#include <fcntl.h>

#include "os/error.h"

namespace gpuq::cli {
namespace {

bool holds_other_data(const Path& file) {
  std::error_code reported_on_writing;
  if (!std::filesystem::is_regular_file(file, reported_on_writing)) return false;
  const auto start = lower_case(os::read_all(os::open_file(file, O_RDONLY).get(), 64));
  return !start.empty() && !start.starts_with("<!doctype html");
}

}  // namespace

Option html_option(std::optional<Path>& target) {
  return {"html", 0, "FILE", "write a page with plots, which needs no other file; - for standard output",
          [&target](const std::string& value) {
            const bool is_other_word = value.empty() || (value.starts_with('-') && value != "-");
            if (is_other_word) fail("give the page's file, such as --html report.html");
            target = value;
          }};
}

void write_page(const Path& file, std::string_view page) {
  if (file == "-") return fmt::print("{}", page);
  if (holds_other_data(file))
    fail("{} is not a page, and --html would replace it. Give another file, such as --html report.html.",
         file.native());
  os::write_file(file, page, 0666);
  fmt::print("Wrote {}\n", printable(file.native()));
}

}  // namespace gpuq::cli
