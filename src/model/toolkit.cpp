#include "model/toolkit.hpp"

namespace cudaenv {
namespace {

constexpr std::array<std::string_view, 7> k_layout_names{"runfile", "package", "redist", "conda",
                                                         "debian",  "hpc-sdk", "pip"};

} // namespace

std::string_view name_of(Layout layout) {
  return k_layout_names.at(static_cast<std::size_t>(layout));
}

std::optional<Layout> parse_layout(std::string_view text) {
  return enum_named<Layout>(k_layout_names, text);
}

Paths library_folders(const Toolkit& toolkit) {
  Paths folders;
  for (const Folder& folder : toolkit.parts.libraries) {
    folders.push_back(folder.path);
  }
  for (const Path& part : {toolkit.parts.cupti, toolkit.parts.nvvm}) {
    if (!part.empty()) {
      folders.push_back(part / "lib64");
    }
  }
  return folders;
}

} // namespace cudaenv
