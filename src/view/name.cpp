#include "view/name.hpp"

#include "catalog/kinds.hpp"
#include "layout/owner.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

constexpr std::string_view k_left_out = "_no-";

} // namespace

std::string view_name(const Selection& selection, const HostFit& fit) {
  const ByKind<Component> components = view_components(selection, fit);
  Strings parts{selection.toolkit.name};
  for (const auto& [kind, component] : components) {
    const bool is_registered = !fit.wheels.components.contains(kind);
    parts.push_back(is_registered ? component.name
                                  : fmt::format("_{}-{}-{}", kind->key, component.version.text(),
                                                short_digest(component.library.native())));
  }
  // Copies of these inside the toolkit are in the view unless their kind is named.
  for (const auto& [kind, spec] : selection.request.components) {
    if (!kind->paired_unless_named && !kind->fits_host && !components.contains(kind)) {
      parts.push_back(fmt::format("{}{}", k_left_out, kind->key));
    }
  }
  if (const auto& gcc = fit.compiler.substitute) {
    const std::string programs = gcc->gxx.native() + fit.compiler.linker().value_or(Path{}).native();
    parts.push_back(fmt::format("_gcc-{}-{}", gcc->major, short_digest(programs)));
  }
  if (fit.math_clash) {
    parts.push_back("_glibc-" + fit.math_clash->glibc.text());
  }
  if (selection.is_wheels || fit.wheels.complete_toolkit) {
    parts.push_back(
        wheels_view_name(selection.is_wheels ? Paths{selection.toolkit.root} : fit.wheels.libraries));
  }
  return join(parts, "@");
}

std::string wheels_view_name(const Paths& folders) {
  return "_wheels-" + digest(join({folders.begin(), folders.end()}, ":"));
}

std::string name_with_files(const std::string& name, const ViewContents& contents) {
  return name + "@_files-" + short_digest(digest_of(contents));
}

ViewSources parse_view_name(std::string_view name) {
  ViewSources sources;
  for (const std::string& part : split(name, '@')) {
    if (!part.starts_with('_')) {
      sources.entries.push_back(part);
    } else if (const ComponentKind* kind = find_kind(text_after(part, k_left_out).value_or(""))) {
      sources.left_out.push_back(kind);
    }
  }
  return sources;
}

ViewSources sources_of_view(const Path& folder) {
  const bool is_view = folder.is_absolute() && is_present(folder / k_view_mark);
  return is_view ? parse_view_name(folder.filename().native()) : ViewSources{};
}

} // namespace cudaenv
