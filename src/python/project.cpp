#include "python/project.hpp"

#include "util/error.hpp"
#include "util/process.hpp"

#include <unistd.h>

#include <charconv>

namespace cudaenv {
namespace {

Path poetry_environments_folder(const Host& host) {
  const Environment& environment = host.environment;
  if (Path named = environment.get("POETRY_VIRTUALENVS_PATH"); !named.empty()) {
    return named;
  }
  if (const Path cache = environment.get("POETRY_CACHE_DIR"); !cache.empty()) {
    return cache / "virtualenvs";
  }
  const Path cache = environment.get("XDG_CACHE_HOME");
  return (cache.is_absolute() ? cache : host.home() / ".cache") / "pypoetry/virtualenvs";
}

/// Poetry names an environment NAME-TAG-py3.12, where the tag starts the SHA-256 of the project's real path,
/// in base64url. A library for that would be loaded at every switch, so the system's program computes it.
std::optional<std::string> poetry_tag(const Path& folder) {
  std::string hexadecimal;
  try {
    const Strings command{"sh", "-c", R"(printf %s "$0" | sha256sum)", real_path(folder).value_or(folder)};
    hexadecimal =
        run({command, Environment{{{"PATH", "/usr/bin:/bin"}}}}).output; // never a clone's own program
  } catch (const Error&) {
    return std::nullopt;
  }
  std::uint64_t bits = 0;
  hexadecimal.resize(12);
  if (std::from_chars(hexadecimal.data(), hexadecimal.data() + hexadecimal.size(), bits, 16).ec !=
      std::errc{}) {
    return std::nullopt;
  }
  constexpr std::string_view k_digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  std::string tag;
  for (int shift = 42; shift >= 0; shift -= 6) {
    tag += k_digits[(bits >> shift) % k_digits.size()];
  }
  return tag;
}

} // namespace

Paths environments_of_project(const Host& host, const Path& folder) {
  Paths prefixes;
  // What lies in the home folder itself serves no one project.
  if (folder.empty() || folder == host.home()) {
    return prefixes;
  }
  for (const char* mark : k_environment_marks) {
    const std::string path = folder.native() + '/' + mark;
    if (::access(path.c_str(), F_OK) != 0) {
      continue;
    }
    if (path.ends_with("/envs")) {
      Paths all = glob_paths(path, "*");
      move_to_front(all, [](const Path& prefix) { return prefix.filename() == "default"; });
      append_all(prefixes, all);
    } else {
      prefixes.push_back(Path{path}.parent_path());
    }
  }
  if (is_present(folder / "poetry.lock") && is_folder(poetry_environments_folder(host))) {
    static std::map<Path, std::optional<std::string>> tags; // one switch asks several times
    if (!tags.contains(folder)) {
      tags[folder] = poetry_tag(folder);
    }
    if (const auto& tag = tags[folder]) {
      append_all(prefixes, glob_paths(poetry_environments_folder(host), "*-" + *tag + "-py*"));
    }
  }
  return prefixes;
}

bool is_pixi_environment(const Path& prefix) {
  return prefix.parent_path().native().ends_with("/.pixi/envs");
}

} // namespace cudaenv
