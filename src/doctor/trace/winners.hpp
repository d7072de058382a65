// Checks that only a real run allows: which copies of NVIDIA's libraries a process got.
#pragma once

#include "diagnosis/finding.hpp"
#include "doctor/snapshot.hpp"
#include "doctor/trace/log.hpp"

namespace cudaenv::doctor {

/// A library won over the copy of a wheel, of the selection or of the program itself. Libraries that
/// `findings` speak of already are left out.
void check_winners(const SystemSnapshot& snapshot, const SimulatedProcess& process, Findings& findings);

/// The process held two copies of a library, or two CUDA majors, at once.
void check_doubles(const SystemSnapshot& snapshot, const SimulatedProcess& process,
                   const TracedProcess& traced, bool command_failed, Findings& findings);

} // namespace cudaenv::doctor
