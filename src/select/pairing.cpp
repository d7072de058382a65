#include "select/pairing.hpp"

#include "catalog/getting.hpp"
#include "layout/components.hpp"
#include "layout/wheels.hpp"
#include "util/error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

namespace cudaenv {
namespace {

using ComponentTest = std::function<bool(const Component&)>;

/// Newest first. Among equals, one inside the toolkit comes before the others.
Components all_copies(const Components& bundled, const Components& registered) {
  Components all = bundled;
  for (const Component& component : registered) {
    if (std::ranges::find(bundled, component.name, &Component::name) == bundled.end()) {
      all.push_back(component);
    }
  }
  std::ranges::stable_sort(all, std::greater{}, &Component::version);
  return all;
}

std::optional<Component> first_available(const Components& components, const ComponentTest& wanted) {
  const auto found = std::ranges::find_if(
      components, [&](const Component& component) { return wanted(component) && is_available(component); });
  return found != components.end() ? std::optional{*found} : std::nullopt;
}

/// The entry of that name, or else the copies of that version.
Components meant_by(const Spec& spec, Components copies) {
  if (const auto named = std::ranges::find(copies, spec.text, &Component::name); named != copies.end()) {
    return {*named};
  }
  if (spec.kind != Spec::Kind::latest) {
    std::erase_if(copies, [&](const Component& component) {
      return spec.kind != Spec::Kind::version || !component.version.starts_with(spec.version);
    });
  }
  return copies;
}

Error cannot_pair(const Selection& selection, const ComponentKind* kind, const Components& copies) {
  const Spec& spec = selection.request.components.at(kind);
  const Version cuda = selection.toolkit.version.series();
  Strings installed;
  for (const Component& component : copies) {
    if (may_suit(component, cuda) && is_available(component) &&
        !contains(installed, component.version.text())) {
      installed.push_back(component.version.text());
    }
  }
  const auto other = first_available(meant_by(spec, copies), [](const Component&) { return true; });
  std::string cause = fmt::format("{} {} is not installed", kind->title, spec.shown());
  if (other) {
    cause = fmt::format("{} is built for CUDA {}, not {}", describe(*other), other->cuda.text(), cuda.text());
  } else if (spec.kind == Spec::Kind::latest && !kind->paired_unless_named) {
    cause = kind->title + " is not installed";
  }
  return Error{
      fmt::format("{} (requested by {}); installed for CUDA {}: {}", cause,
                  describe(selection.request.origin_of(kind)), cuda.text(),
                  installed.empty() ? "none" : join(installed, ", ")),
      Hint{spec.kind == Spec::Kind::name ? "'cudaenv list' shows the names" : how_to_get(kind, spec, cuda)},
      ErrorKind::not_installed};
}

} // namespace

Components bundled_components(const Toolkit& toolkit, const ComponentKind* kind, const Entries& entries) {
  Components components;
  const Paths roots =
      toolkit.layout == Layout::pip ? wheel_roots(site_of_wheel(toolkit.root), kind) : Paths{toolkit.root};
  for (const Path& root : roots) {
    append_all(components, recognise_components(root, kind));
  }
  for (Component& component : components) {
    const auto known = std::ranges::find(entries.components, component.library, &Component::library);
    if (known != entries.components.end() && known->version == component.version) {
      component.name = known->name;
      component.cuda = known->cuda;
    } else {
      component.name = fmt::format("{}-{}-bundled", kind->key, component.version.text());
    }
  }
  return components;
}

std::optional<Component> pair_component(const Selection& selection, const ComponentKind* kind,
                                        const Entries& entries) {
  const Version& cuda = selection.toolkit.version;
  const auto might_suit = [&](const Component& component) { return may_suit(component, cuda); };
  const auto suits = [&](const Component& component) {
    return !component.cuda.empty() && might_suit(component);
  };
  const Components bundled = of_kind(selection.bundled, kind);
  const Components copies = all_copies(bundled, of_kind(entries.components, kind));

  const Spec* spec = selection.request.components.get(kind);
  if (spec == nullptr) {
    auto inside = first_available({bundled.rbegin(), bundled.rend()}, might_suit);
    return inside ? inside : first_available(copies, suits);
  }
  if (spec->kind == Spec::Kind::none) {
    return std::nullopt;
  }
  const Components meant = meant_by(*spec, copies);
  if (auto component = first_available(meant, suits)) {
    return component;
  }
  if (auto component = first_available(meant, might_suit)) { // of unknown build: the probe may tell
    return component;
  }
  throw cannot_pair(selection, kind, copies);
}

} // namespace cudaenv
