#include "doctor/checks.hpp"

namespace cudaenv::doctor {

void check_container(const SystemSnapshot& /*snapshot*/, Findings& /*findings*/) {}

} // namespace cudaenv::doctor
