#include "doctor/checks.hpp"

namespace cudaenv::doctor {

void check_extensions(const SystemSnapshot& /*snapshot*/, Findings& /*findings*/) {}

} // namespace cudaenv::doctor
