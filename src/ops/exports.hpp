#pragma once

#include "model/request.hpp"
#include "ops/context.hpp"

namespace cudaenv {

/// Writes `folder`/cuda/VERSION for each toolkit, and removes those of ours that are out of date. Each module
/// gets those of the components that suit its toolkit.
void export_modules(const Context& context, const Path& folder, const ByKind<Spec>& components);

struct KernelOptions {
  std::string name;
  std::optional<std::string> python; ///< without one, the first on PATH
};

/// Writes a kernel spec that starts Python through `cudaenv exec`.
void export_jupyter(const Context& context, const KernelOptions& options);

} // namespace cudaenv
