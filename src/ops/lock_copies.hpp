// What `lock` and `sync` ask of this machine about a project's pin.
#pragma once

#include "model/selection.hpp"
#include "ops/context.hpp"
#include "select/pin.hpp"
#include "util/error.hpp"

namespace cudaenv {

/// A toolkit or a component that is here.
struct LocalCopy {
  std::string name;
  Path root;
  Version version;
  bool lacks_nvcc = false; ///< of a toolkit
};

Error no_pin_error(const Path& pin_file);

/// Like parse_pin, and the request's project is the pin's folder.
Pin parse_project_pin(std::string_view text, const Path& pin_file);

/// What the pin asks for. Throws if it is missing or malformed.
Request pinned_request(const Path& pin_file);

/// The copy that the pin selects of a kind of library, or its toolkit for a null kind.
std::optional<LocalCopy> selected_copy(const Context& context, const Request& pinned,
                                       const ComponentKind* kind);

/// The registered copies that the spec means and that this host has, newest first. A library must suit
/// `cuda`.
std::vector<LocalCopy> registered_copies(const Context& context, const ComponentKind* kind, const Spec& spec,
                                         const Version& cuda);

} // namespace cudaenv
