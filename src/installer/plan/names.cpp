#include "installer/plan/names.hpp"

#include "catalog/file_names.hpp"

#include <fmt/format.h>

namespace cudaenv {

namespace {

/// The path below an include folder, from its first part that is the component's own.
Path header_place(const Strings& parts, const ComponentKind* kind) {
  const auto include = std::ranges::find(parts, "include");
  const auto own = std::find_if(include == parts.end() ? parts.end() - 1 : include, parts.end(),
                                [&](const std::string& part) { return kind->owns_header(part); });
  return own == parts.end() ? Path{} : Path{"include"} / join({own, parts.end()}, "/");
}

} // namespace

Version cuda_in_name(std::string_view name) {
  for (const std::string_view marker : {"cuda-", "cuda", "_cu", "-cu", "cudnn-"}) {
    for (std::size_t at = name.find(marker); at != std::string_view::npos; at = name.find(marker, at + 1)) {
      const std::string_view rest = name.substr(at + marker.size());
      const auto number = Version::parse_prefix(rest);
      // In cudnn-10.2-linux-x64-v7.6.5.32.tgz the first number is CUDA's.
      if (number && (marker != "cudnn-" ||
                     (number->size() == 2 && rest.substr(number->text().size()).starts_with("-linux-")))) {
        return number->text() == "10" ? Version{10, 2} : build_serving(*number); // "cuda10" is for 10.2 alone
      }
    }
  }
  return {};
}

std::string component_folder_name(const ComponentKind* kind, const Version& version, const Version& cuda) {
  return kind->key + '-' + version.first(3).text() + (cuda.empty() ? "" : "-cuda" + cuda.text());
}

bool looks_like_runfile(std::string_view head) {
  const std::string text = lowercase(head);
  return text.starts_with("#!") && contains_text(text, "makeself") && contains_text(text, "cuda") &&
         !contains_text(text, "nvidia-installer");
}

bool looks_like_web_page(std::string_view head) {
  head.remove_prefix(head.starts_with("\xef\xbb\xbf") ? 3 : 0);
  return trim(head).starts_with('<');
}

Error web_page_error(std::string_view origin) {
  return Error{fmt::format("{} is a web page, not the file that was asked for", origin),
               Hint{"a proxy, a mirror or the network may want you to log in first"}};
}

std::optional<Path> path_inside(const Path& path) {
  const Path normal = path.lexically_normal();
  if (normal.is_absolute() || (!normal.empty() && *normal.begin() == "..")) {
    return std::nullopt;
  }
  if (normal == ".") {
    return Path{};
  }
  return normal.has_filename() ? normal : normal.parent_path();
}

Path place_in_toolkit(const Path& member, std::string_view component) {
  Strings parts = split(member.string(), '/');
  if (parts.size() < 2) {
    return {};
  }
  parts.erase(parts.begin());
  if (component.starts_with("nsight_")) { // these are whole trees, with names such as "docs" at the top
    parts.insert(parts.begin(), std::string{component});
  } else if (parts == Strings{"LICENSE"}) {
    parts = {"licenses", std::string{component}, "LICENSE"};
  } else if (parts == Strings{"lib64"}) {
    return {};
  } else if (parts.front() == "lib64") {
    parts.front() = "lib";
  } else if (parts.front() == "pkg-config") {
    parts.front() = "lib/pkgconfig";
  }
  return join(parts, "/");
}

Path place_in_component(const Path& member, const ComponentKind* kind) {
  const Strings parts = split(member.string(), '/');
  const std::string name = member.filename();
  const std::string parent = member.parent_path().filename();
  // These folders have files of the same names that are not the real ones.
  const Strings k_extras{"stubs", "samples", "src", "examples", "python", "skills"};
  if (parts.empty() || std::ranges::find_first_of(parts, k_extras) != parts.end()) {
    return {};
  }
  if (matches_any(name, {"*.h", "*.hpp", "*.cuh"})) {
    return header_place(parts, kind);
  }
  if (member.native().ends_with("lib/cmake/" + kind->key + '/' + name)) {
    return Path{"lib/cmake"} / kind->key / name;
  }
  if (kind->owns_library(name) &&
      (!library_stem(name).empty() || matches_any(name, {"*.a", "*.bc", "*.ltoir*"}))) {
    const bool is_for_one_cuda = !kind->files.cuda_subfolders.empty() && Version::parse(parent);
    return is_for_one_cuda ? Path{"lib"} / parent / name : Path{"lib"} / name;
  }
  const bool licence = lowercase(name).starts_with("license") || name.starts_with("NVIDIA_SLA");
  return licence || name == "copyright" ? Path{"licenses"} / name : Path{};
}

std::string compat_folder_name(const Version& cuda, const Version& driver) {
  return fmt::format("compat-{}-{}", cuda.series().text(), driver.text());
}

Path place_in_compat(const Path& member) {
  const std::string name = member.filename();
  const std::string folder = member.parent_path().filename();
  if (name == "LICENSE") {
    return Path{"licenses"} / name;
  }
  const bool is_wanted = matches_any(
      name, {"libcuda.so.*", "libcudadebugger.so.*", "libnvidia-ptxjitcompiler.so.*", "libnvidia-nvvm*.so.*",
             "libnvidia-gpucomp.so.*", "libnvidia-tileiras.so.*", "libnvidia-pkcs11*.so.*"});
  // A driver's archive has files of the same names in lib32.
  return is_wanted && contains(Strings{"lib", "compat", "cuda-compat"}, folder) ? Path{name} : Path{};
}

bool is_system_package_of(const std::string& name, const ComponentKind* kind) {
  const auto starts_like = [&](const std::string& pattern) {
    return lowercase(name).starts_with(lowercase(pattern.substr(0, pattern.find_first_of("*._"))));
  };
  return matches_any(name, {"*.deb", "*.rpm"}) && !matches_any(name, {"*samples*", "*jit*", "*-win-*"}) &&
         std::ranges::any_of(kind->files.libraries, starts_like);
}

std::string relocatable_pkgconfig(std::string_view text, const Path& up, bool has_targets) {
  Strings lines = split(text, '\n');
  for (std::string& line : lines) {
    if (line.starts_with("cudaroot=")) {
      line = "cudaroot=${pcfiledir}/" + up.string();
    } else if (!has_targets && contains_text(line, "/targets/")) {
      const std::size_t start = line.find("/targets/");
      line.erase(start, line.find('/', start + std::string_view{"/targets/"}.size()) - start);
    }
  }
  return join(lines, "\n");
}

} // namespace cudaenv
