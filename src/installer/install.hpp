#pragma once

#include "host/host.hpp"
#include "installer/source.hpp"

namespace cudaenv {

/// Shows the plan, asks for consent and carries it out. Every item is checked before the first is put in
/// place. Returns each item's folder, which may have been there before.
Paths install_plan(const InstallPlan& plan, const Source& source, const Path& root, const Host& host,
                   bool agreed);

} // namespace cudaenv
