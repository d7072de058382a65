#pragma once

#include "diagnosis/fix.hpp"
#include "doctor/snapshot.hpp"

namespace cudaenv::doctor {

/// Puts a damaged library out of the way with its links, and gets the toolkit or cuDNN again that it is part
/// of.
Fix replace_damaged(const SystemSnapshot& snapshot, const Path& file);

} // namespace cudaenv::doctor
