// What this host has, and what its user has set, that bears on compat libraries. It is read for advice, and
// never on the way to a switch.
#pragma once

#include "catalog/driver_cure.hpp"
#include "layout/host_parts.hpp"
#include "model/selection.hpp"
#include "registry/store.hpp"

namespace cudaenv {

/// `registered` may be of any kinds. `seen` are the GPUs as NVML or CUDA names them. A switch goes by the
/// driver's files alone, so these can only rule a library out.
CompatState read_compat_state(const Host& host, const Store& store, const Components& registered,
                              const Request& request, const std::vector<Gpu>& seen = {});

/// The same for a selection, whose own toolkit or wheels a cure is to keep.
CompatState read_compat_state(const Host& host, const Store& store, const Components& registered,
                              const Selection& selection, const std::vector<Gpu>& seen = {});

/// How a printed `cudaenv install` names the selection's toolkit: "12.4", or "wheels".
Spec spec_for_install(const Selection& selection);

/// What `cudaenv use VERSION` would ask for here: of the pin it keeps `compat off` and `libs`.
Request request_for_any_toolkit(const Host& host, const Store& store, const ByKind<Spec>& with = {});

/// The compat library that this libcuda, with its links resolved, belongs to. An old driver's stray file
/// looks like one, so it must also be registered, newer than the kernel driver, or in a folder named after
/// compat.
std::optional<FoundCompat> compat_holding(const Path& libcuda, const Version& kernel_driver,
                                          const Components& registered);

} // namespace cudaenv
