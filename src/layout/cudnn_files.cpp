#include "layout/cudnn_files.hpp"

#include "catalog/file_names.hpp"
#include "layout/version_files.hpp"

#include <fmt/format.h>

namespace cudaenv {

NamedFiles cudnn_libraries(const Cudnn& cudnn) {
  const Path folder = cudnn.library.parent_path();
  const auto suffix_of = [](const std::string& name) { return name.substr(library_stem(name).size()); };
  const std::string full_suffix = suffix_of(cudnn.library.filename());
  const std::string soname_suffix = suffix_of(soname_of(cudnn));
  const bool owns_archives = real_path(folder / "libcudnn.so") == cudnn.library;

  NamedFiles files;
  // They are sorted, so a full name overrides its soname.
  for (const std::string& name : list_names(folder, "libcudnn")) {
    const std::string stem{library_stem(name)};
    const Path file = folder / name;
    if (stem.empty()) {
      if (owns_archives && name.ends_with(".a")) {
        files[name] = file;
      }
    } else if (suffix_of(name) == full_suffix || (suffix_of(name) == soname_suffix && !read_link(file))) {
      files[name] = files[stem + soname_suffix] = files[stem + ".so"] = file;
    }
  }
  return files;
}

NamedFiles cudnn_headers(const Cudnn& cudnn) {
  const std::string stating = cudnn.header.filename();
  if (!stating.starts_with("cudnn_version")) {
    return stating.empty() ? NamedFiles{} : NamedFiles{{"cudnn.h", cudnn.header}};
  }
  const Path folder = cudnn.header.parent_path();
  const std::string suffix = fmt::format("_v{}.h", cudnn.version.major());
  NamedFiles files;
  for (const std::string& name : list_names(folder, "cudnn")) { // sorted, so cudnn_v8.h overrides cudnn.h
    const std::size_t mark = name.rfind("_v");
    const bool versioned = mark != std::string::npos && mark + 2 < name.size() && is_digit(name[mark + 2]);
    if (name.ends_with(suffix) && stating.ends_with(suffix)) {
      files[name] = files[name.substr(0, mark) + ".h"] = folder / name;
    } else if (name.ends_with(".h") && !versioned) {
      files[name] = folder / name;
    }
  }
  // From 8 on cudnn.h has no numbers. One that has is an older cuDNN's, copied on top.
  const auto main = files.find("cudnn.h");
  if (main == files.end()) {
    return {};
  }
  if (cudnn_header_version(read_head(main->second, 8 * k_kib))) {
    files.erase(main);
  }
  return files;
}

std::optional<Version> cudnn_header_version(std::string_view text) {
  if (const auto major = defined_number(text, "CUDNN_MAJOR")) {
    return Version::parse(fmt::format("{}.{}.{}", *major, defined_number(text, "CUDNN_MINOR").value_or(0),
                                      defined_number(text, "CUDNN_PATCHLEVEL").value_or(0)));
  }
  const auto number = defined_number(text, "CUDNN_VERSION"); // all that cuDNN 2 has
  return number ? std::optional{Version::from_cudnn_number(*number)} : std::nullopt;
}

} // namespace cudaenv
