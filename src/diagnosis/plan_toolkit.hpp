// The part of a plan that chooses the one toolkit to select. Pure.
#pragma once

#include "diagnosis/plan.hpp"

namespace cudaenv {

/// The errors and warnings of a report, the gravest first.
using Faults = std::vector<Finding*>;

/// Makes their fixes select one toolkit. Returns the fix that does so, which is empty if none needs one.
Fix agree_on_toolkit(const Faults& faults, const PlanFacts& facts);

/// Puts an install before a selection of what is not here.
void add_install(Fix& fix, const PlanFacts& facts);

} // namespace cudaenv
