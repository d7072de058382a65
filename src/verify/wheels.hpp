// Probing the wheels that programs get in front of a selection's own libraries.
#pragma once

#include "host/host.hpp"
#include "model/selection.hpp"
#include "registry/store.hpp"
#include "verify/verdict.hpp"

#include <functional>

namespace cudaenv {

struct VerifiedWheels {
  Selection selection;
  Verification verification;
};

/// Those wheels, as a selection of their own. Nothing if there are none, if their environment may not run, or
/// if they are the selection itself. Throws if they are damaged.
std::optional<Selection> winning_wheels(const Host& host, const Store& store, const Selection& selection);

/// Gives the verification a stage with the verdict of `probe` on those wheels, if there are any.
void add_winning_wheels(Verification& verification, const Host& host, const Store& store,
                        const Selection& selection,
                        const std::function<Verification(const Selection&)>& probe);

} // namespace cudaenv
