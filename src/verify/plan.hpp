// Selection -> what the probe is to open and run.
#pragma once

#include "host/host.hpp"
#include "verify/evidence.hpp"

namespace cudaenv {

OwnFiles own_files(const Selection& selection);

/// The cuBLAS libraries that the selected cuDNN opens by name, and of which the toolkit has no whole file.
/// Where there is one it costs a look at that file, and only otherwise a search of cuDNN's.
Strings absent_blas(const Selection& selection, const OwnFiles& files);

/// What a check covers beyond the usual stages.
struct Depth {
  bool full = false;
  bool bench = false;
};

/// Pure. A library that the toolkit lacks is left out, or the loader would supply another toolkit's. The
/// runtime and cuDNN's sub-libraries are always opened. The driver is left for the caller to name.
ProbePlan plan_probe(const Selection& selection, const OwnFiles& files, Depth depth);

/// LD_LIBRARY_PATH, as the probe's loader reads it.
Paths loader_folders(const Environment& environment);

/// Where distributions, containers and WSL keep the driver's libraries.
Paths system_driver_folders(const Host& host);

/// How the probe is to open one of the driver's libraries: by its soname. Under a sysroot this machine's own
/// driver does not count, so it is a path on LD_LIBRARY_PATH or in the sysroot, or else empty.
std::string driver_library(const Host& host, const Environment& environment, std::string_view soname);

} // namespace cudaenv
