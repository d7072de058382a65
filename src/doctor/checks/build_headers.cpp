#include "doctor/checks.hpp"

namespace cudaenv::doctor {

void check_build_headers(const SystemSnapshot& /*snapshot*/, Findings& /*findings*/) {}

} // namespace cudaenv::doctor
