#include "doctor/driver_files.hpp"

#include "catalog/file_names.hpp"
#include "doctor/advice.hpp"
#include "doctor/libraries.hpp"

#include <fmt/format.h>

namespace cudaenv::doctor {

bool lies_in(const Path& file, std::string_view folder) {
  return file.parent_path().filename() == folder ||
         real_path(file).value_or(file).parent_path().filename() == folder;
}

bool is_stub(const Path& file) {
  using namespace std::string_view_literals;
  constexpr std::array k_load_34{"\xb8\x22\0\0\0"sv, "\x40\x04\x80\x52"sv}; // on x86-64 and on aarch64
  constexpr std::size_t k_longest_stub = 32;
  const auto elf = ElfFile::open(file);
  const std::string_view code = elf ? elf->function_code("cuInit") : "";
  return lies_in(file, "stubs") || contains_text(file.native(), "/stubs/") ||
         (code.size() <= k_longest_stub &&
          std::ranges::any_of(k_load_34, [&](std::string_view load) { return contains_text(code, load); }));
}

Version driver_of(const Path& file) {
  const Version version = version_in_name(real_path(file).value_or(file).filename().native());
  return version.major() >= 100 ? version : Version{};
}

/// A container has that same file mounted in another place.
bool is_from_windows(const SystemSnapshot& snapshot, const Path& file) {
  return contains_text(real_path(file).value_or(file).native(), "/lib/wsl/") ||
         change_stamp(file) == change_stamp(snapshot.host.system("/usr/lib/wsl/lib") / k_driver_soname);
}

bool was_started(const SystemSnapshot& snapshot, const Path& file) {
  return real_path(file) == snapshot.cuda_start.library;
}

std::optional<Path> right_library(const SystemSnapshot& snapshot, const SimulatedProcess& process) {
  Paths files;
  for (const Place& place : process.loader.places(std::string{k_driver_soname}, nullptr)) {
    files.push_back(place.path);
  }
  for (const char* folder : {"usr/lib/wsl/lib", "usr/local/nvidia/lib64", "usr/lib*/nvidia*",
                             "usr/lib/*-linux-gnu/nvidia/*", "run/opengl-driver/lib"}) {
    std::ranges::move(glob_paths(snapshot.host.sysroot, fmt::format("{}/{}", folder, k_driver_soname)),
                      std::back_inserter(files));
  }
  for (const ConfiguredFolder& listed : snapshot.configured) {
    files.push_back(listed.folder / k_driver_soname);
  }
  const auto right = std::ranges::find_if(files, [&](const Path& file) {
    return is_file(file) && (snapshot.wsl ? is_from_windows(snapshot, file)
                                          : !snapshot.module.empty() && driver_of(file) == snapshot.module);
  });
  return right != files.end() ? std::optional{*right} : std::nullopt;
}

Fix keep_out(const SystemSnapshot& snapshot, const SimulatedProcess& process, const Place& place) {
  if (place.via == Via::library_path || place.via == Via::preload) {
    return drop_entry(place.via == Via::preload ? "LD_PRELOAD" : "LD_LIBRARY_PATH", place.entry);
  }
  const auto listed =
      std::ranges::find(snapshot.configured, place.path.parent_path(), &ConfiguredFolder::folder);
  if (place.via == Via::cache && listed != snapshot.configured.end() &&
      !contains(default_library_folders(snapshot.host.sysroot), listed->folder)) {
    return fix_by(
        step::Run{{"sed", "-i", "\\|/" + listed->folder.filename().string() + "/*$|d", listed->file}, true},
        step::Run{{"ldconfig"}, true});
  }
  const auto right = right_library(snapshot, process);
  return right ? prefer_copy(snapshot, place, *right)
               : set_aside(place.path) + fix_by(step::Run{{"ldconfig"}, true});
}

} // namespace cudaenv::doctor
