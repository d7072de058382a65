// The table of component kinds.
#pragma once

#include "model/component_kind.hpp"
#include "model/request.hpp"

namespace cudaenv {

const ComponentKinds& all_kinds();

/// cuDNN, which has more known of it than a row holds: its tables, its old names and its sub-libraries.
const ComponentKind* cudnn_kind();

/// Null if no kind has this key.
const ComponentKind* find_kind(std::string_view key);

/// "cudnn, nccl, ..."
std::string kind_keys();

/// The kind whose library, plug-in or archive has this file name; null if none has.
const ComponentKind* kind_owning_library(const std::string& name);
const ComponentKind* kind_owning_header(const std::string& name);

/// The kinds whose copies a selection controls: cuDNN, and any that the request names, even as `none`.
/// Copies of the others stay as the user has them.
ComponentKinds managed_kinds(const Request& request);

} // namespace cudaenv
