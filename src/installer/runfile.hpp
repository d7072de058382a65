// NVIDIA's own installer, held to the toolkit alone.
#pragma once

#include "host/host.hpp"
#include "installer/staging_folder.hpp"

namespace cudaenv {

/// Runs it so that the stage holds the toolkit. It never gets root's rights. `release` may be empty.
void run_runfile(const Path& file, const Version& release, const Host& host, StagingFolder& stage);

} // namespace cudaenv
