#pragma once
// A project's .cudaversion.lock: writing it, and finding what this root lacks of it.

#include "ops/context.hpp"
#include "protocol/install_order.hpp"

namespace cudaenv {

/// The lock beside a pin, whether or not it is there.
Path lock_file_of(const Path& pin_file);

/// Makes the pin's versions exact, and writes the lock. `profile` is for a toolkit that has no receipt.
/// With `upgrade`, each part is first moved to the newest release of its series.
void lock_project(const Context& context, const Path& pin_file, Profile profile, bool upgrade);

/// Whether the lock has this platform's parts for just what the pin names. Throws if it is malformed.
bool lock_agrees(const Context& context, const Path& pin_file);

/// What has to be installed for this root to have the lock's files; empty if it has them. It opens no socket.
/// `is_strict` is --locked: a copy of the same version from elsewhere then does not serve. Throws, naming
/// `cudaenv lock`, if the lock is missing or malformed, or disagrees with the pin. If strict, it also warns
/// where the lock's files are here and the pin selects another copy, so call it again after installing.
std::vector<Wanted> missing_from_lock(const Context& context, const Path& pin_file, bool is_strict);

} // namespace cudaenv
