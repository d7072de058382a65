// Whether a package's build goes with its framework's.
#pragma once

#include "doctor/simulated_process.hpp"
#include "doctor/variants.hpp"

namespace cudaenv::doctor {

/// Whether the package looks for a binary that it does not have.
bool lacks_binary(const JudgedPackage& judged, const VariantQuestion& question);

/// The first fault that importing the package runs into. The process has loaded these files after the
/// framework.
std::optional<Misfit> find_misfit(const SimulatedProcess& process,
                                  const std::vector<const PackageFile*>& files);

/// Whether the package's requirement rules out the installed major.minor of its framework.
bool requires_other_release(const JudgedPackage& judged);

} // namespace cudaenv::doctor
