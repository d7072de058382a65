#pragma once

#include "registry/store.hpp"

namespace cudaenv {

/// The folders of this host that may be a toolkit's or a component's root, each once, with links resolved.
/// Never the working tree: what is registered can end up on PATH because of a stranger's pin.
Paths candidate_roots(const Host& host, const Store& store);

/// Further folders, which count only for the kinds that are never paired unasked. A toolkit or a cuDNN that
/// turned up there could change what an existing pin selects.
Paths component_only_roots(const Host& host, const Store& store);

} // namespace cudaenv
