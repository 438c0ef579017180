#include "dialect/slurm/query/listing.h"

#include "dialect/slurm/query/values.h"

namespace gpuq::slurm::query {

void Listing::add_options(Options& options, const Invocation& invocation) {
  // Nothing is ever hidden, and every job is local, so these three are already so.
  const auto is_so = [](const std::string&) {};
  options.insert(
      options.end(),
      {
          text_option("format", 'o', "FORMAT", "fields by letter: %[.][WIDTH]LETTER, with any text between",
                      letters),
          text_option("Format", 'O', "FIELDS", "fields by name: NAME[:[.][WIDTH][SUFFIX]],...", names),
          flag("helpformat", 0, "list the fields' letters and names", describe_fields),
          text_option("sort", 'S', "[-]FIELD,...", "sort by these fields; a minus reverses one", sort),
          flag("long", 'l', "print more fields", is_long),
          flag("noheader", 'h', "print no headings", no_header),
          iterate_option(interval),
          clusters_option(names_cluster),
          {"all", 'a', "", "", is_so},
          {"hide", 0, "", "", is_so},
          {"local", 0, "", "", is_so},
          invocation.noticed("federation", 0, "", why::no_federation),
          invocation.noticed("verbose", 'v', "", why::no_verbosity),
          Invocation::refused("json", 0, "", why::no_json),
          Invocation::refused("yaml", 0, "", why::no_json),
      });
}

Layout Listing::layout(const std::vector<FieldName>& fields, std::string_view usual) const {
  if (letters && names) fail("--format (-o) and --Format (-O) cannot both be given");
  return names ? named_layout(*names, fields) : letter_layout(letters ? *letters : usual, fields);
}

std::string Listing::preamble(const Layout& layout) const {
  if (no_header) return "";
  return fmt::format("{}{}{}", is_long || interval ? date_line(current_time()) : "",
                     names_cluster ? fmt::format("CLUSTER: {}\n", cluster_name) : "", layout.heading());
}

}  // namespace gpuq::slurm::query
