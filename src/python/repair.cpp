#include "python/repair.hpp"

#include "python/installer.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

/// lib/python3.12/site-packages lies in it.
Path prefix_of_site(const Path& site) {
  return site.parent_path().parent_path().parent_path();
}

/// "nvidia-cudnn-cu12==9.1.0.70", from the record that lists the library's file.
std::optional<std::string> wheel_with(const Path& site, std::string_view library) {
  for (const std::string& record : list_names(site, "nvidia_")) {
    if (record.ends_with(".dist-info") &&
        contains_text(read_head(site / record / "RECORD", k_mib), fmt::format("/lib{}.so", library))) {
      return replace_all(replace_all(record.substr(0, record.rfind('.')), "-", "=="), "_", "-");
    }
  }
  return std::nullopt;
}

} // namespace

std::string pip_install_command(const Path& site, const std::string& arguments) {
  const Path prefix = prefix_of_site(site);
  const std::string python = shell_word((prefix / "bin/python").native());
  return is_made_by_uv(prefix) ? fmt::format("uv pip install --python {} {}", python, arguments)
                               : fmt::format("{} -m pip install {}", python, arguments);
}

std::string advice_on_wheel(const Path& site, std::string_view library) {
  const auto wheel = wheel_with(site, library);
  if (!wheel) {
    return fmt::format("install NVIDIA's wheel with lib{} into {}", library, prefix_of_site(site).string());
  }
  // uv links an environment's files to its cache, so that is damaged too.
  return "run: " +
         pip_install_command(site, "--force-reinstall --no-deps --no-cache-dir " + shell_word(*wheel));
}

} // namespace cudaenv
