#pragma once

#include "protocol/install_plan.hpp"

namespace cudaenv {

/// Where an item goes under the root.
Path folder_of(const PlannedItem& item, const Path& root);

/// Where an artifact is kept while it is downloaded.
Path download_file(const Artifact& artifact, const Path& root);

/// Shows the items with their sizes and licences, and asks unless `agreed`. Throws if the answer is no, or
/// the disk is too small.
void get_consent(const InstallPlan& plan, const Path& root, bool agreed);

} // namespace cudaenv
