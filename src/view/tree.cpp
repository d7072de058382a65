#include "view/tree.hpp"

#include "catalog/file_names.hpp"
#include "catalog/kinds.hpp"
#include "layout/components.hpp"
#include "util/error.hpp"
#include "view/store.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

/// Whether the toolkit's own tree offers the selected copy of a kind, in working order, and no other.
bool holds_just(const Selection& selection, const ComponentKind* kind, const Component* selected) {
  const Components bundled = of_kind(selection.bundled, kind);
  if (selected == nullptr) {
    return bundled.empty();
  }
  const Path libraries = selection.toolkit.root / "lib64";
  const std::string soname = soname_of(*selected);
  // A cuDNN without its name for the linker needed no view in release 1.0, and scripts may rely on that path.
  const bool links = kind == cudnn_kind() ||
                     real_path(libraries / (std::string{library_stem(soname)} + ".so")) == selected->library;
  return bundled.size() == 1 && real_path(libraries / soname) == selected->library && links &&
         !read_link(libraries / selected->library.filename());
}

bool needs_view(const Selection& selection, const HostFit& fit) {
  const ByKind<Component> components = view_components(selection, fit);
  const auto is_served = [&](const ComponentKind* kind) {
    return holds_just(selection, kind, components.get(kind));
  };
  return !selection.toolkit.parts.standard || fit.changes_builds() || fit.wheels.complete_toolkit ||
         !std::ranges::all_of(managed_kinds(selection.request), is_served);
}

} // namespace

Tree prepare_tree(const Host& host, const Store& store, const Selection& selection, const HostFit& fit) {
  const Toolkit& toolkit = selection.toolkit;
  const Parts& parts = toolkit.parts;
  Tree tree{.is_view = needs_view(selection, fit)};
  tree.root = tree.is_view ? current_view(host, store, selection, fit) : toolkit.root;
  // Listed even without programs: an entry of ours is how a PATH that someone saved is recognised when it
  // comes back.
  tree.programs = {tree.root / "bin"};
  tree.libraries = {tree.root / "lib64"};
  if (fit.wheels.need_view) {
    tree.wheels = current_wheels_view(host, store, fit.wheels.libraries) / "lib64";
  }
  if (!parts.cupti.empty()) {
    tree.libraries.push_back(tree.root / "extras/CUPTI/lib64");
  }
  if (const Path stubs = tree.root / "lib64/stubs"; is_folder(stubs)) {
    tree.stubs = {stubs};
  }
  if (const Path pkgconfig = tree.is_view ? tree.root / "lib64/pkgconfig" : parts.pkgconfig;
      is_folder(pkgconfig)) {
    tree.pkgconfig = {pkgconfig};
  }
  tree.nvcc = toolkit.compiler ? tree.root / "bin/nvcc" : Path{};
  tree.has_libdevice = !parts.libdevice.empty();
  return tree;
}

Tree prepare_shared_tree(const Host& host, const Store& store, const Selection& selection) {
  if (selection.is_wheels) {
    throw Error{"'wheels' means the CUDA of one Python environment, so it cannot be linked or exported",
                Hint{"name a toolkit from 'cudaenv list', or start the program with 'cudaenv exec'"}};
  }
  Tree tree = prepare_tree(host, store, selection, {});
  if (tree.is_view && tree.root.parent_path().parent_path() != store.root) {
    throw Error{fmt::format("{} needs a view that lasts, and cudaenv's folder cannot be written",
                            describe(selection)),
                Hint{"set CUDAENV_ROOT to a folder that you can write"}};
  }
  return tree;
}

} // namespace cudaenv
