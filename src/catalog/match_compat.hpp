// What `match` says of compat libraries.
#pragma once

#include "catalog/match_options.hpp"

namespace cudaenv {

/// For a framework that the machine cannot run: the cure for a CUDA that only the driver rules out, and one
/// that can be cured if there is one. `not_needed` if the driver is not to blame.
DriverCure cure_for_framework(const FrameworkNeed& need, const MatchQuestion& question);

/// The library in use, and then what would do more or why nothing would. Empty if the driver needs no help.
Strings remarks_on(const DriverCure& cure, const MatchQuestion& question);

/// On the newest CUDA above `cuda` that a compat library supports in full here, an installed one if any does.
Strings remarks_on_newer_cuda(const Version& cuda, const MatchQuestion& question);

} // namespace cudaenv
