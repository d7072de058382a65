#pragma once

#include "protocol/probe_plan.hpp"

namespace cudaenv {

/// Does what the plan asks, as far as it can, and writes it all to the journal.
void carry_out(const ProbePlan& plan);

} // namespace cudaenv
