#pragma once

#include "cli/command.hpp"
#include "doctor/snapshot.hpp"

namespace cudaenv {

/// `doctor --fix`
Exit fix_and_report(const Invocation& call, const doctor::Target& target);

} // namespace cudaenv
