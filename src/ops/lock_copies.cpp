#include "ops/lock_copies.hpp"

#include "catalog/kinds.hpp"
#include "ops/install_search.hpp"
#include "select/pairing.hpp"
#include "select/resolve.hpp"

#include <fmt/format.h>

namespace cudaenv {

Error no_pin_error(const Path& pin_file) {
  return Error{fmt::format("there is no pin {}", pin_file.string()), Hint{"'cudaenv sync' writes one"}};
}

Pin parse_project_pin(std::string_view text, const Path& pin_file) {
  Pin pin = parse_pin(text, pin_file);
  pin.request.project = pin_file.parent_path();
  return pin;
}

Request pinned_request(const Path& pin_file) {
  const auto text = read_file(pin_file, k_pin_limit);
  if (!text) {
    throw no_pin_error(pin_file);
  }
  return parse_project_pin(*text, pin_file).request;
}

std::optional<LocalCopy> selected_copy(const Context& context, const Request& pinned,
                                       const ComponentKind* kind) {
  Request request = pinned; // without the other lines, which may be unmet
  request.components = {{cudnn_kind(), *Spec::parse("none")}};
  if (kind != nullptr) {
    request.components[kind] = pinned.components.at(kind);
  }
  const auto selection = find_selection(context, request);
  if (!selection) {
    return std::nullopt;
  }
  if (kind == nullptr) {
    const Toolkit& toolkit = selection->toolkit;
    return LocalCopy{toolkit.name, toolkit.root, toolkit.version, !toolkit.compiler};
  }
  const Component* copy = selection->components.get(kind);
  return copy != nullptr ? std::optional{LocalCopy{copy->name, copy->root, copy->version}} : std::nullopt;
}

std::vector<LocalCopy> registered_copies(const Context& context, const ComponentKind* kind, const Spec& spec,
                                         const Version& cuda) {
  const Registry registry = visible_registry(context.store);
  std::vector<LocalCopy> copies;
  if (kind == nullptr) {
    for (const Toolkit& toolkit : rank_toolkits(registry, spec)) {
      if (toolkit_if_sound(context.host, toolkit)) {
        copies.push_back({toolkit.name, toolkit.root, toolkit.version, !toolkit.compiler});
      }
    }
  }
  for (const Component& copy : of_kind(registry.components, kind)) {
    if (is_meant_by(spec, copy) && (copy.kind->fits_host || may_suit(copy, cuda)) && is_file(copy.library)) {
      copies.push_back({copy.name, copy.root, copy.version});
    }
  }
  std::ranges::stable_sort(copies, std::greater{}, &LocalCopy::version);
  return copies;
}

} // namespace cudaenv
