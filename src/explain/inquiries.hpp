// What a message asks of this machine that doctor did not look at, because no judged program needs it.
//
// A log is foreign text. A name from it reaches a command only as one of NVIDIA's libraries or as a version
// that the tables know, or to be searched for; paths in commands come from this machine.
#pragma once

#include "doctor/snapshot.hpp"
#include "explain/scanner.hpp"
#include "model/component_kind.hpp"

namespace cudaenv::explain {

/// The message's own finding, confirmed and with a typed fix where this machine allows. Not for
/// `Inquiry::library`.
Finding inquire(const Sighting& sighting, const doctor::SystemSnapshot& snapshot);

/// Looks for the libraries that the messages miss, as a program with no search path of its own would.
Findings look_for_libraries(const Sightings& sightings, doctor::SystemSnapshot& snapshot);

/// The toolkits that suit the frameworks, the driver and the GPUs, best first: the frameworks' own, the one
/// in use, the installed ones. Never empty.
std::vector<Version> suitable_toolkits(const doctor::SystemSnapshot& snapshot);

/// Selects a component beside a toolkit that it suits, and installs what is not here. The version is a
/// prefix, or empty for any. The fix is empty if no such release is known.
Fix use_component(const doctor::SystemSnapshot& snapshot, const ComponentKind* kind, const Version& version);

/// Selects a toolkit, and first installs the profile that has a part which the installed copy lacks.
Fix install_and_use(const doctor::SystemSnapshot& snapshot, const Version& cuda, std::string_view part);

} // namespace cudaenv::explain
