// From a command line to the selection that it means.
#pragma once

#include "activate/changes.hpp"
#include "cli/command.hpp"
#include "ops/check.hpp"
#include "select/request.hpp"

namespace cudaenv {

/// --cudnn and every --with.
ByKind<Spec> components_of(const Arguments& arguments);

/// Those, SPEC and --libs.
Choices choices_of(const Arguments& arguments);

/// --full and --bench.
Depth depth_of(const Arguments& arguments);

/// --no-verify and --force.
CheckOptions check_options(const Arguments& arguments);

/// The request in force, with the command line's on top. Says its warnings.
Request chosen_request(const Invocation& call);

/// That request, met. Nothing for `system`.
std::optional<Selection> chosen_selection(const Invocation& call);

/// The same, for a command that needs a toolkit. Throws for `system`.
Selection required_selection(const Invocation& call);

/// What a program starts with under that selection.
struct Launch {
  Environment environment;
  Changes changes; ///< empty for `system`
};

/// Probes first if --verify was given.
Launch chosen_launch(const Invocation& call);

} // namespace cudaenv
