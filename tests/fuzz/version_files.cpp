#include "layout/version_files.hpp"

#include "catalog/kinds.hpp"
#include "fuzz.hpp"
#include "layout/components.hpp"

namespace cudaenv {
namespace {

/// A version's text becomes a registry name, a folder's name and a part of the prompt.
void check_plain(const Version& version) {
  require(version.text().find_first_not_of("0123456789.") == std::string::npos, "a version is only numbers");
  require(version.empty() || Version::parse(version.text()) == version, "a version reads back from its text");
}

} // namespace

void check(std::string_view text) {
  const StatedVersions stated = parse_version_json(text);
  check_plain(stated.cuda);
  check_plain(stated.runtime);
  if (const auto version = parse_version_txt(text)) {
    check_plain(*version);
    require(contains_text(text, version->text()), "version.txt's version is in the file");
  }
  if (const auto number = defined_number(text, "CUDA_VERSION")) {
    require(contains_text(text, std::to_string(*number)), "a defined number is in the header");
    check_plain(Version::from_cuda_number(*number));
  }
  for (const ComponentKind* kind : library_kinds()) {
    if (const auto version = header_version(text, kind)) {
      check_plain(*version);
      require(version->size() == 3, "a component's version has three numbers");
      require(header_version(replace_all(text, "\n", "\r\n"), kind) == version, "line ends do not matter");
    }
  }
}

} // namespace cudaenv
