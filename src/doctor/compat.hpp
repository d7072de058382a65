// The compat library that a judged process gets, and the one that it could get.
#pragma once

#include "catalog/driver_cure.hpp"
#include "diagnosis/fix.hpp"
#include "doctor/snapshot.hpp"
#include "layout/host_parts.hpp"

namespace cudaenv::doctor {

/// The compat library that a libcuda belongs to, whatever its folder is called.
std::optional<FoundCompat> compat_at(const SystemSnapshot& snapshot, const Path& libcuda);

/// The one that the process loads.
std::optional<FoundCompat> compat_loaded_by(const SystemSnapshot& snapshot, const SimulatedProcess& process);

/// Whether a switch put this place on LD_LIBRARY_PATH, and not the user.
bool is_fitted(const SystemSnapshot& snapshot, const Place& place);

/// What a compat library can do for a CUDA, and the fix that fetches it, if need be, and puts it into this
/// shell.
struct CompatAdvice {
  DriverCure cure;
  Fix fix;
};
CompatAdvice advise_on_compat(const SystemSnapshot& snapshot, const Version& cuda);

} // namespace cudaenv::doctor
