#include "installer/plan/names.hpp"

#include "catalog/file_names.hpp"

#include <fmt/format.h>

namespace cudaenv {

Version build_serving(const Version& cuda) {
  // The variant "cuda10" is for 10.2 alone.
  return cuda.major() >= 11 ? cuda.first(1) : cuda.text() == "10" ? Version{10, 2} : cuda.series();
}

Version cuda_in_name(std::string_view name) {
  for (const std::string_view marker : {"cuda-", "cuda", "cudnn_cu", "cudnn-cu", "cudnn-"}) {
    for (std::size_t at = name.find(marker); at != std::string_view::npos; at = name.find(marker, at + 1)) {
      const std::string_view rest = name.substr(at + marker.size());
      const auto number = Version::parse_prefix(rest);
      // In cudnn-10.2-linux-x64-v7.6.5.32.tgz the first number is CUDA's.
      if (number && (marker != "cudnn-" ||
                     (number->size() == 2 && rest.substr(number->text().size()).starts_with("-linux-")))) {
        return build_serving(*number);
      }
    }
  }
  return {};
}

std::string cudnn_folder_name(const Version& cudnn, const Version& cuda) {
  return "cudnn-" + cudnn.first(3).text() + (cuda.empty() ? "" : "-cuda" + cuda.text());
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
  return normal == "." ? Path{} : normal.has_filename() ? normal : normal.parent_path();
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

Path place_in_cudnn(const Path& member) {
  const std::string name = member.filename();
  if (is_cudnn_file(name) && name.ends_with(".h")) {
    return Path{"include"} / name;
  }
  if (is_cudnn_file(name) && (!library_stem(name).empty() || name.ends_with(".a"))) {
    return Path{"lib"} / name;
  }
  const bool licence = lowercase(name).starts_with("license") || name.starts_with("NVIDIA_SLA");
  return licence || name == "copyright" ? Path{"licenses"} / name : Path{};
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
