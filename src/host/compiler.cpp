#include "host/compiler.hpp"

#include "catalog/toolkits.hpp"
#include "layout/recognise.hpp"
#include "util/process.hpp"

#include <unistd.h>

namespace cudaenv {
namespace {

/// From the real name (x86_64-linux-gnu-gcc-12), else from the newest lib/gcc/TRIPLET/VERSION of its prefix.
int major_of(const Path& gcc) {
  const Path real = real_path(gcc).value_or(gcc);
  if (const auto version = Version::parse(text_after(real.filename().native(), "gcc-").value_or(""))) {
    return version->major();
  }
  int major = 0;
  for (const Path& folder : glob_paths(real.parent_path().parent_path(), "lib*/gcc/*/[0-9]*")) {
    major = std::max(major, Version::parse_prefix(folder.filename().native()).value_or(Version{}).major());
  }
  return major;
}

} // namespace

std::optional<Gcc> default_gcc(const Host& host) {
  const auto gcc = find_program("gcc", host.environment);
  const int major = gcc ? major_of(*gcc) : 0;
  return major > 0 ? std::optional{Gcc{*gcc, gcc->parent_path() / "g++", major}} : std::nullopt;
}

std::optional<int> gcc_limit(const Toolkit& toolkit) {
  for (const char* name : {"crt/host_config.h", "host_config.h"}) {
    if (const auto header = find_in(toolkit.parts.headers, name)) {
      const std::string text = read_head(*header, 16 * k_kib);
      if (const auto limit = Version::parse_prefix(text_after(text, "#if __GNUC__ > ").value_or(""))) {
        return limit->major();
      }
    }
  }
  return host_compiler_limit(toolkit.version, "gcc");
}

std::optional<Gcc> substitute_gcc(const Host& host, const Toolkit& toolkit) {
  const auto current = toolkit.compiler ? default_gcc(host) : std::nullopt;
  const auto limit = current ? gcc_limit(toolkit) : std::nullopt;
  if (!limit || current->major <= *limit) {
    return std::nullopt;
  }
  // A view outlives this shell, so only the folder of the default compiler and the system's own are searched.
  Strings patterns{current->gcc.parent_path().native() + "/gcc-#"};
  if (const Path system = host.system("/usr/bin"); system != current->gcc.parent_path()) {
    patterns.push_back(system.native() + "/gcc-#");
  }
  if (const Path collections = host.system("/opt/rh"); is_folder(collections)) {
    patterns.push_back(collections.native() + "/gcc-toolset-#/root/usr/bin/gcc");
    patterns.push_back(collections.native() + "/devtoolset-#/root/usr/bin/gcc");
  }
  for (int major = *limit; major >= 4; --major) {
    for (std::string gcc : patterns) {
      gcc.replace(gcc.rfind('#'), 1, std::to_string(major));
      const std::string gxx = std::string{gcc}.replace(gcc.rfind("gcc"), 3, "g++");
      if (::access(gcc.c_str(), X_OK) == 0 && is_program(gxx)) {
        return Gcc{gcc, gxx, major};
      }
    }
  }
  return std::nullopt;
}

} // namespace cudaenv
