#include "explain/explain.hpp"

#include "doctor/diagnose.hpp"
#include "explain/causes.hpp"
#include "explain/inquiries.hpp"

namespace cudaenv::explain {

Findings explain_sightings(const Sightings& sightings, doctor::SystemSnapshot& snapshot) {
  const Findings of_machine = doctor::run_checks(snapshot);
  Findings findings;
  Sightings missing_libraries;
  for (const Sighting& sighting : without_consequences(sightings)) {
    Findings behind = findings_behind(sighting, of_machine);
    if (behind.empty() && sighting.meaning->inquiry == Inquiry::library) {
      missing_libraries.push_back(sighting); // one toolkit has to bring them all
    } else if (behind.empty()) {
      behind.push_back(inquire(sighting, snapshot));
    }
    for (Finding& finding : behind) {
      add_once(findings, std::move(finding));
    }
  }
  for (Finding& finding : look_for_libraries(missing_libraries, snapshot)) {
    add_once(findings, std::move(finding));
  }
  return doctor::make_report(snapshot, std::move(findings));
}

} // namespace cudaenv::explain
