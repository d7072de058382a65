#pragma once

#include "protocol/install_plan.hpp"

namespace cudaenv {

/// Where an item goes under the root.
Path folder_of(const PlannedItem& item, const Path& root);

/// Where an artifact is kept while it is downloaded.
Path download_file(const Artifact& artifact, const Path& root);

/// The bytes that are still to be fetched; nothing if a source does not say.
std::optional<std::uint64_t> download_size(const PlannedItem& item);

/// Shows the items with their sizes and licences. Throws if the disk is too small.
void show_plan(const InstallPlan& plan, const Path& root);

/// Does that, and asks unless `agreed`. Throws if the answer is no.
void get_consent(const InstallPlan& plan, const Path& root, bool agreed);

} // namespace cudaenv
