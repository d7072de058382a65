// The failures that come from the driver's library: too old, the wrong file, or a compat library. Pure.
#pragma once

#include "verify/evidence.hpp"
#include "verify/verdict.hpp"

namespace cudaenv {

/// The libcuda that the probe loaded, or else the one that it was to open.
Path driver_file(const Evidence& evidence);

/// The version in that file's name, or else the kernel module's.
Version driver_version(const Evidence& evidence);

/// Whether that file is the compat library that the host fit chose.
bool runs_on_fitted_compat(const Evidence& evidence);

/// For errors 35, 36 and 222.
Stage explain_old_driver(const Evidence& evidence, const Step& step);

/// For errors 34, 803 and 804.
Stage explain_wrong_driver_file(const Evidence& evidence, const Step& step);

/// For error 221.
Stage explain_no_jit_compiler(const Evidence& evidence, const Step& step);

/// For a fitted compat library that does not start. `cause` follows its name.
Stage explain_failed_compat(const Evidence& evidence, const std::string& cause);

} // namespace cudaenv
