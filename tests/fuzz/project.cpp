// The first byte chooses the format, and the rest is the file.
#include "fuzz.hpp"
#include "project/answer.hpp"
#include "project/formats/readers.hpp"

namespace cudaenv {

void check(std::string_view text) {
  if (text.empty()) {
    return;
  }
  constexpr int k_formats = static_cast<int>(ProjectFormat::cmake) + 1;
  const auto format = static_cast<ProjectFormat>((static_cast<unsigned char>(text.front()) + 2) %
                                                 k_formats); // '0' is the first
  const auto file = unless_refused("/project/file:", [&] {
    const auto no_include = [](const ProjectText&, int, std::string_view) {
      return std::optional<ProjectText>{};
    };
    return read_project_file({"/project/file", std::string{text.substr(1)}}, format, {}, no_include);
  });
  if (!file) {
    return;
  }
  const Needs needs = weigh_files({*file});
  for (const Citation& citation : needs.evidence) {
    require(citation.line > 0, "evidence has its line");
    require(is_made_of(citation.says, " .,'+-<>=![]"), "evidence holds no address");
  }
  require(!needs.has_clash || needs.cuda.empty(), "of two majors neither is chosen");
  const Match match = match_needs(needs, {});
  require(match.outcome != Match::Outcome::fits || match.cuda.starts_with(needs.cuda),
          "the answer is the files'");
}

} // namespace cudaenv
