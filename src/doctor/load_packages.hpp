// Loads the packages that use CUDA on the model, each after its framework.
#pragma once

#include "doctor/snapshot.hpp"

namespace cudaenv::doctor {

/// One process for each. The snapshot needs its `contents`, its frameworks and their processes.
std::vector<SimulatedProcess> load_packages(const SystemSnapshot& snapshot, const ProcessStart& start,
                                            std::vector<CudaUser> users);

/// Loads only this file of the package, and counts all that it needs as required.
SimulatedProcess load_package_file(const SystemSnapshot& snapshot, const ProcessStart& start, CudaUser user,
                                   const Path& file);

/// The process of a framework that has loaded a library of this name.
const SimulatedProcess* framework_that_loads(const SystemSnapshot& snapshot, std::string_view name);

} // namespace cudaenv::doctor
