// Verifying first: what `use`, `local`, `global` and `link` do before they change anything.
#pragma once

#include "cli/command.hpp"
#include "model/selection.hpp"

namespace cudaenv {

Parameter no_verify_option();
Parameter force_option();

/// Probes, or reuses a good verdict, and reports on stderr. --no-verify, CUDAENV_VERIFY=off and the config
/// skip it. Throws with Exit::check_failed on `failed`, unless --force was given. Returns whether it
/// reported.
bool check_before_switch(const Invocation& call, const Selection& selection);

/// The same for --verify, which nothing skips and nothing forces.
void check_on_request(const Invocation& call, const Selection& selection);

} // namespace cudaenv
