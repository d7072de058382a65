// Moving /usr/local/cuda, and remembering the way back.
#pragma once

#include "ops/check.hpp"

namespace cudaenv {

/// Points the link at the request's selection, or without a request at where it pointed before. `check.force`
/// also accepts a target that others than root can write.
void move_system_link(const Context& context, const std::optional<Request>& request, CheckOptions check);

} // namespace cudaenv
