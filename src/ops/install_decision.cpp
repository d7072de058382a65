#include "ops/install_decision.hpp"

#include "catalog/getting.hpp"
#include "util/error.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

/// Typed on the command line, such a spec asks for the newest of a series.
bool is_open_ended(const Spec& spec) {
  return spec.kind == Spec::Kind::latest || (spec.kind == Spec::Kind::version && spec.version.size() < 2);
}

} // namespace

bool toolkit_will_do(const InstallRequest& asked, const Toolkit& found) {
  if (asked.request.cuda.kind == Spec::Kind::name) {
    return true;
  }
  if (asked.profile) {
    return false;
  }
  if (!asked.typed.cuda) { // any toolkit meets a pin
    return true;
  }
  // Whoever only adds a component does not want a second toolkit for the sake of an nvcc, or of its source.
  const bool adds_component = asked.typed.first_added_kind() != nullptr;
  return (adds_component || (found.compiler && !asked.source)) && !is_open_ended(*asked.typed.cuda);
}

bool component_will_do(const InstallRequest& asked, const ComponentKind* kind, bool toolkit_is_here) {
  if (!has_source(kind)) { // there is nowhere to ask for a newer one
    return true;
  }
  if (const Spec* typed = asked.typed.components.get(kind); typed != nullptr && is_open_ended(*typed)) {
    return false;
  }
  return toolkit_is_here || !kind->paired_unless_named; // a new toolkit comes with the newest cuDNN that fits
}

Wanted wanted_for(const ComponentKind* kind, const Spec& spec) {
  if (spec.kind != Spec::Kind::version && spec.kind != Spec::Kind::latest) {
    throw Error{fmt::format("'{}' is not a version of {}, a file, or the name of one that is here", spec.text,
                            kind != nullptr ? kind->title : "CUDA"),
                Hint{"'cudaenv install --list' shows the versions"}};
  }
  return {kind, spec.version};
}

} // namespace cudaenv
