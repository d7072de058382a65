// Repeats a traced process's loads on the model of the loader, so that doctor's checks can judge it.
//
// The log says which file was mapped, but not reliably why: a folder keeps the label of the first search path
// that had it. The model knows why. Where it would come to another file, it is given the one from the log.
#pragma once

#include "doctor/snapshot.hpp"
#include "doctor/trace/failures.hpp"

namespace cudaenv::doctor {

/// The file behind the process's argv[0]; empty if it cannot be found now.
Path program_of(const Host& host, const TracedProcess& traced);

/// The host with the LD_LIBRARY_PATH and LD_PRELOAD that the process had, which the command may have set
/// itself.
Host host_of(const Host& host, const TracedProcess& traced);

/// Makes the loads that succeeded, and then the failed ones.
SimulatedProcess replay(const SystemSnapshot& snapshot, const TracedProcess& traced,
                        const std::vector<TracedFailure>& failures);

} // namespace cudaenv::doctor
