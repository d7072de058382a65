#pragma once

#include "verify/evidence.hpp"
#include "verify/verdict.hpp"

namespace cudaenv {

/// Pure. The stages are load, kernel, cudnn, one for each other component, then cublas and bench if they were
/// planned, and identity.
Verification judge(const Evidence& evidence);

} // namespace cudaenv
