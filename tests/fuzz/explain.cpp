#include "explain/causes.hpp"
#include "fuzz.hpp"

namespace cudaenv {

void check(std::string_view text) {
  const explain::Sightings sightings = explain::scan(text);
  explain::Scanner scanner;
  for (const char byte : text) {
    scanner.feed({&byte, 1});
  }
  require(scanner.finish() == sightings, "how a log is cut into pieces makes no difference");

  for (const explain::Sighting& sighting : sightings) {
    require(printable(sighting.quotation) == sighting.quotation, "a quotation cannot steer a terminal");
    for (const auto& [placeholder, value] : sighting.values) {
      require(!value.empty() && is_made_of(value, "_.+-/@"), "a name from a log is one word, and no code");
    }
    const Finding finding = explain::finding_of(sighting);
    require(!finding.summary.empty() && !contains_text(finding.summary, "{"), "a summary is whole");
    require(finding.fix.steps == sighting.meaning->fix.steps, "a log by itself cannot choose a command");
  }
  require(explain::without_consequences(sightings).empty() == sightings.empty(), "some message is the cause");
}

} // namespace cudaenv
