// NVIDIA's own installer, held to the toolkit alone.
#pragma once

#include "installer/job.hpp"

namespace cudaenv {

/// Runs it so that the stage holds the toolkit. It never gets root's rights. `release` may be empty.
void run_runfile(const Path& file, const Version& release, const Host& host, StagingFolder& stage);

/// Installs a runfile of the user's.
Job runfile_job(const Path& file, const Host& host);

} // namespace cudaenv
