#pragma once

#include "activate/changes.hpp"
#include "util/environment.hpp"

namespace cudaenv {

/// A .env file that turns `plain`, an environment with no selection, into `selected`. Lists are spelled out,
/// since readers disagree on expansion. Throws on a value that they would disagree on.
std::string format_dotenv(const Environment& plain, const Environment& selected, const Changes& changes);

} // namespace cudaenv
