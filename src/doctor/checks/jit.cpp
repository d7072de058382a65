#include "doctor/checks.hpp"

namespace cudaenv::doctor {

void check_jit(const SystemSnapshot& /*snapshot*/, Findings& /*findings*/) {}

} // namespace cudaenv::doctor
