// What the probe does with a component: it asks for its version, and runs one operation where it knows one.
#pragma once

#include "model/component_kind.hpp"
#include "probe/library.hpp"

namespace cudaenv {

/// Empty if the library lacks the function that its row names.
Version stated_version(const Library& library, const ComponentKind* kind);
Version stated_cuda(const Library& library, const ComponentKind* kind);

/// What an operation works with. The GPU is the runtime's current one.
struct OperationInput {
  const Library& library;
  const Library& runtime;
  Version version;
  Version capability;
  int device = 0;
};

/// Computes something on the GPU and checks the result. Returns what it did, or throws a Failure or
/// NotSupported.
using Operation = std::string (*)(const OperationInput&);

/// For a kind that has none, one that throws NotSupported.
Operation find_operation(const ComponentKind* kind);

/// Each file in operations/ defines one of these, and so needs no entry anywhere else.
struct OperationFor {
  OperationFor(std::string_view key, Operation operation) noexcept;
};

} // namespace cudaenv
