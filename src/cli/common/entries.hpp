// Showing registry entries.
#pragma once

#include "registry/registry.hpp"
#include "util/json.hpp"

namespace cudaenv {

Json::Object json_of(const Toolkit& toolkit);
Json::Object json_of(const Cudnn& cudnn);

/// "toolkits" and "cudnn", as `list` has them.
Json::Object json_of(const Entries& entries);

/// One line on stderr for each entry, starting with `verb`.
void say_entries(std::string_view verb, const Entries& entries);

} // namespace cudaenv
