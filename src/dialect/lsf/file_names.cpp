#include "dialect/lsf/file_names.h"

#include "job/pattern.h"

namespace gpuq::lsf {

std::string name_pattern(std::string_view name) {
  const auto text = literal_pattern(name);
  std::string pattern;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '%' && (text[at + 1] == 'J' || text[at + 1] == 'I'))
      pattern += text[++at] == 'J' ? "{array_id}" : "{task}";
    else
      pattern += text[at];
  }
  return pattern;
}

OutputFile output_file(const File& file, const Path& job_folder, bool is_array, std::string_view extension) {
  OutputFile output{name_pattern(file.name), file.append, file.name.ends_with('/')};
  if (std::error_code missing; output.make_folder || is_directory(job_folder / file.name, missing))
    output.pattern =
        Path(output.pattern) / fmt::format("{{array_id}}{}.{}", is_array ? ".{task}" : "", extension);
  return output;
}

}  // namespace gpuq::lsf
