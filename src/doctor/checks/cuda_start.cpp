#include "doctor/checks.hpp"

namespace cudaenv::doctor {

void check_cuda_start(const SystemSnapshot& /*snapshot*/, Findings& /*findings*/) {}

} // namespace cudaenv::doctor
