// Running the probe on a selection. Nothing here reads or writes the verdict cache.
#pragma once

#include "activate/activation.hpp"
#include "util/error.hpp"
#include "verify/plan.hpp"
#include "verify/verdict.hpp"

namespace cudaenv {

/// The selection as the probe runs it: with `libs toolkit`, whatever it asks for and whatever wheels there
/// are. It gets a compat library only where programs do.
Activation activate_for_probe(const Host& host, const Store& store, Selection selection);

/// Whether a probe may run that nobody asked for. CUDAENV_VERIFY=off and the setting `verify` forbid that.
bool probes_unasked(const Host& host, const Store& store);

/// The verification of a toolkit that could not even be selected.
Verification failure_to_select(const Error& error);

/// The usual stages, on the first visible GPU.
Verification verify(const Host& host, const Store& store, const Activation& activation);

/// The same, but a GPU that is in use or in exclusive mode is left alone.
Verification verify_unless_busy(const Host& host, const Store& store, const Activation& activation);

/// The usual stages and those that `depth` adds. The benchmark uses the first visible GPU.
Verification verify_deeply(const Host& host, const Store& store, const Activation& activation, Depth depth);

} // namespace cudaenv
