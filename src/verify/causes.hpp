// A step that went wrong -> its verdict, its cause and its cure. Pure.
#pragma once

#include "verify/evidence.hpp"
#include "verify/verdict.hpp"

namespace cudaenv {

/// For a step that failed, crashed or ran out of time.
Stage explain_failure(const Evidence& evidence, const Step& step);

/// For a probe that ended early, outside any step.
Stage explain_ending(const Evidence& evidence);

/// Why nothing ran on a machine without a driver.
Stage explain_no_driver(const Evidence& evidence);

/// `unrunnable`, if the toolkit has dropped the GPU.
std::optional<Stage> explain_dropped_gpu(const Evidence& evidence);

/// What to do about a library that the selection lacks or has damaged.
std::string repair_advice(const Selection& selection, const std::string& soname);

/// For a cuBLAS library that the selection's cuDNN opens, and its toolkit lacks.
Stage explain_absent_blas(const Selection& selection, const std::string& soname);

} // namespace cudaenv
