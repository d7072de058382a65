// Verifying first: what `use`, `local`, `global` and `link` do before they change anything.
#pragma once

#include "model/selection.hpp"
#include "ops/context.hpp"
#include "verify/plan.hpp"
#include "verify/verdict.hpp"

namespace cudaenv {

struct CheckOptions {
  bool skip = false;  ///< --no-verify
  bool force = false; ///< go on although the check failed
};

/// Probes, or reuses a good verdict, and reports on stderr, unless the options or the settings skip that.
/// Throws if the verdict is `failed` and not forced. Returns whether it reported.
bool check_before_switch(const Context& context, const Selection& selection, CheckOptions options);

/// The same for --verify, which nothing skips and nothing forces.
void check_on_request(const Context& context, const Selection& selection);

/// The worse verdict of the selection and of the wheels that will win over it, each probed or remembered.
Verdict check_with_wheels(const Context& context, const Selection& selection);

/// Probes whatever the cache holds, and brings the cache up to date.
Verification verify_afresh(const Context& context, const Selection& selection, Depth depth);

/// The same, and then the wheels that will win over it.
Verification verify_with_wheels(const Context& context, const Selection& selection, Depth depth);

} // namespace cudaenv
