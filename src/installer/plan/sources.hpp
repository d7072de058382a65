// What each source of releases has, as far as that is known without asking it.
#pragma once

#include "protocol/install_order.hpp"

namespace cudaenv {

/// "conda-forge"
std::string_view title_of(SourceId source);

/// Why the source cannot serve it, as in "NCCL cannot be had from ...". Nothing if it may.
std::optional<std::string> why_not_from(SourceId source, const Wanted& wanted);

/// Whether a toolkit of those numbers comes with nvcc there.
bool has_nvcc(SourceId source, const Version& cuda);

/// The `cudaenv install` that gets `wanted` from a source that the order did not ask, together with the rest
/// of the order if that source has it all. `cuda` is the toolkit's version, or empty while that is open.
/// Nothing if no other source has it.
std::optional<std::string> command_from_elsewhere(const InstallOrder& order, const Wanted& wanted,
                                                  const Version& cuda);

} // namespace cudaenv
