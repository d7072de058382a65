#pragma once

#include "diagnosis/plan.hpp"
#include "doctor/snapshot.hpp"

namespace cudaenv::doctor {

/// What the machine and the judged programs allow, of the toolkits that these findings could select.
PlanFacts plan_facts(const SystemSnapshot& snapshot, const Findings& findings);

} // namespace cudaenv::doctor
