// Which messages and findings explain which. Pure.
#pragma once

#include "explain/scanner.hpp"

namespace cudaenv::explain {

/// The libraries, symbols, packages and programs that a message concerns, or the starts of their names.
Strings subjects_of(const Sighting& sighting);

/// What the message says by itself: an unconfirmed finding.
Finding finding_of(const Sighting& sighting);

/// Leaves out the messages that only follow from another of the log. The more telling come first.
Sightings without_consequences(const Sightings& sightings);

/// Those of doctor's findings that show the message's cause on this machine, made as grave as the message.
Findings findings_behind(const Sighting& sighting, const Findings& of_machine);

/// Adds the finding, or only its evidence if an earlier one says the same.
void add_once(Findings& findings, Finding finding);

} // namespace cudaenv::explain
