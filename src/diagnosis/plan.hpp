// The fixes of one report are one plan. Pure.
#pragma once

#include "diagnosis/finding.hpp"
#include "model/component.hpp"
#include "util/environment.hpp"

namespace cudaenv {

/// What a plan has to agree with. The lists of toolkits hold major.minor versions.
struct PlanFacts {
  Environment environment;
  std::vector<Version> installed; ///< in full
  Version requested;              ///< what the pin, the default or the shell's choice asks for; may be empty
  Version requested_cudnn;
  Components cudnns;                 ///< those that are installed
  std::vector<Version> unrunnable;   ///< the driver or a GPU cannot run these
  std::vector<Version> harmful;      ///< selecting one of these would break what works now
  std::vector<Version> unobtainable; ///< `cudaenv install` has nothing to download for these
};

/// Rewrites the fixes of the errors and warnings, which come in the order of their weight, so that they
/// agree: they select one toolkit, install one driver, and give a variable one value. Any order of them then
/// leads to the same state. A fix that selects gets the install that it needs, in a note too.
void make_fixes_agree(Findings& findings, const PlanFacts& facts);

/// Those fixes with each step once, in the best order.
std::vector<Fix> plan_of(const Findings& findings);

} // namespace cudaenv
