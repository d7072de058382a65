#include "host/host.hpp"

#include "util/absence.hpp"

namespace cudaenv {
namespace {

/// $PWD keeps the links that the user came through, but a program that changed folder leaves it stale.
Path logical_folder(const Environment& environment) {
  Path spelled = environment.get("PWD");
  std::error_code error;
  if (spelled.is_absolute() && spelled == spelled.lexically_normal() &&
      std::filesystem::equivalent(spelled, ".", error)) {
    return spelled;
  }
  const Path physical = std::filesystem::current_path(error);
  return error ? (spelled.is_absolute() ? spelled : "/") : physical; // it fails in a deleted folder
}

} // namespace

Host Host::current() {
  Host host{Environment::of_this_process()};
  host.cwd = logical_folder(host.environment);
  if (const Path sysroot = host.environment.get("CUDAENV_SYSROOT"); !sysroot.empty()) {
    host.sysroot = real_path(sysroot).value_or(host.cwd / sysroot);
  }
  return host;
}

std::optional<Path> Host::find_upward(std::initializer_list<std::string_view> names, mode_t type) const {
  // With strings, because building a Path costs several times the stat.
  for (std::string above = cwd == "/" ? "" : cwd.native();; above.resize(above.rfind('/'))) {
    for (const std::string_view name : names) {
      const std::string path = name.starts_with('/') ? std::string{name} : (above + '/').append(name);
      struct stat status {};
      const bool found = (type == 0 ? ::lstat : ::stat)(path.c_str(), &status) == 0;
      if (found ? type == 0 || (status.st_mode & S_IFMT) == type : !means_absent(errno)) {
        return path;
      }
    }
    if (above.empty()) {
      return std::nullopt;
    }
  }
}

} // namespace cudaenv
