#include "doctor/checks.hpp"

namespace cudaenv::doctor {

void check_notebook_kernels(const SystemSnapshot& /*snapshot*/, Findings& /*findings*/) {}

} // namespace cudaenv::doctor
