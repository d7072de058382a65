// What `install` still has to fetch. Pure.
#pragma once

#include "model/selection.hpp"
#include "protocol/install_order.hpp"

namespace cudaenv {

struct InstallRequest {
  Request request;
  Choices typed; ///< the part of it that the command line gave
  std::optional<SourceId> source;
  std::optional<Profile> profile;
};

/// Whether a toolkit that is here, and fits the request's spec, spares a download.
bool toolkit_will_do(const InstallRequest& asked, const Toolkit& found);

/// Whether a copy that is here, and suits the toolkit, would spare one.
bool component_will_do(const InstallRequest& asked, const ComponentKind* kind, bool toolkit_is_here);

/// What words such as "12.4 cudnn 9", "nccl-2.21" and "cudnn==9" mean. Nothing unless they name a component,
/// and are all understood.
std::optional<Choices> components_among(const Strings& words);

/// What to ask a source for. A null kind stands for the toolkit. Throws if the spec is a name.
Wanted wanted_for(const ComponentKind* kind, const Spec& spec);

} // namespace cudaenv
