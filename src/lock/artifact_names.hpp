// What the name of a source's file says.
#pragma once

#include "protocol/install_plan.hpp"

namespace cudaenv {

/// The artifact of that name, with its package and version. Nothing unless the name has the source's form,
/// and could be taken for no path, address, option or pattern.
std::optional<Artifact> artifact_named(const std::string& name, SourceId source);

/// A conda package's name, version and build, from the name of its file. Empty if it is no such file.
Strings conda_fields(std::string_view name);

/// Whether the text is 64 hexadecimal digits in lower case.
bool is_sha256(std::string_view text);

} // namespace cudaenv
