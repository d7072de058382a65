// cuDNN as NVIDIA has packed it over the years: tar files, debs, rpms, wheels, and repositories of debs or
// rpms.
#pragma once

#include "installer/job.hpp"

namespace cudaenv {

/// Puts the libraries and headers of the package into the stage, and runs none of its scripts. Of a
/// repository with builds for several CUDAs it takes the one for `cuda`, or else the newest. Returns the CUDA
/// that the package was built for, if it tells.
Version unpack_cudnn(const Path& file, const std::string& name, const Version& cuda, StagingFolder& stage,
                     Meter& meter);

/// Installs the user's files as one cuDNN.
Job cudnn_files_job(const Paths& files, const Version& cuda);

} // namespace cudaenv
