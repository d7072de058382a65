// `doctor --fix`: the steps of a plan that are cudaenv's own. It installs and pins, and runs nothing else.
#pragma once

#include "diagnosis/fix.hpp"
#include "model/selection.hpp"
#include "ops/context.hpp"

namespace cudaenv {

struct OwnSteps {
  std::vector<step::Install> installs;
  std::optional<step::Select> pin; ///< nothing if no selection is asked for, or `selected` is that already
  bool switches = false;           ///< the user's shell has to switch afterwards

  bool changes_something() const { return !installs.empty() || pin; }
};

/// Pure.
OwnSteps own_steps_of(const std::vector<Fix>& plan, const std::optional<Selection>& selected);

/// Each install asks for its own consent, and so does the pin, unless `has_consent`. Throws if one fails.
void carry_out(const Context& context, const OwnSteps& steps, bool has_consent);

} // namespace cudaenv
