// The wrong libcuda, or none. Judged from files: nvidia-smi is what breaks.
#include "catalog/file_names.hpp"
#include "catalog/toolkits.hpp"
#include "doctor/checks.hpp"
#include "doctor/compat.hpp"
#include "doctor/libraries.hpp"
#include "host/jetson.hpp"

#include <fmt/format.h>

namespace cudaenv::doctor {
namespace {

bool lies_in(const Path& file, std::string_view folder) {
  return file.parent_path().filename() == folder ||
         real_path(file).value_or(file).parent_path().filename() == folder;
}

/// By its folder or, where it was copied elsewhere, by a cuInit that does nothing but return error 34.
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

/// The driver that a libcuda belongs to, from the name of its file. Empty for WSL's and for a copy.
Version driver_of(const Path& file) {
  const Version version = version_in_name(real_path(file).value_or(file).filename().native());
  return version.major() >= 100 ? version : Version{};
}

/// A container has that same file mounted in another place.
bool is_from_windows(const SystemSnapshot& snapshot, const Path& file) {
  return contains_text(real_path(file).value_or(file).native(), "/lib/wsl/") ||
         change_stamp(file) == change_stamp(snapshot.host.system("/usr/lib/wsl/lib") / k_driver_soname);
}

/// A libcuda.so.1 that suits the running driver, wherever it is.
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

/// Takes a library that must not win out of the search.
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

void judge_winner(const SystemSnapshot& snapshot, const SimulatedProcess& process, const Place& place,
                  Strings evidence, Findings& findings) {
  const auto compat = compat_at(snapshot, place.path);
  const Version version = compat ? compat->library.driver : driver_of(place.path);
  Finding finding{.severity = Severity::error, .evidence = std::move(evidence)};
  if (is_stub(place.path)) {
    finding.cause = Cause::driver_stub;
    finding.summary = "libcuda resolves to a stub, which is only for linking, so CUDA fails with error 34";
  } else if (snapshot.wsl && !is_from_windows(snapshot, place.path)) {
    finding.cause = Cause::driver_inside_wsl;
    finding.summary = "a Linux driver's libcuda shadows the one that Windows supplies";
  } else if (version.empty() || snapshot.module.empty() || version == snapshot.module) {
    return;
  } else if (compat || lies_in(place.path, "compat") || contains_text(place.path.native(), "/compat/") ||
             is_fitted(snapshot, place)) {
    auto judged = judge_compat_folder(snapshot, place, version);
    if (!judged) {
      return;
    }
    judged->evidence.insert(judged->evidence.begin(), finding.evidence.begin(), finding.evidence.end());
    finding = std::move(*judged);
  } else {
    finding.cause = Cause::driver_mismatch;
    finding.summary = fmt::format("libcuda is version {}, but the loaded kernel module is {}", version.text(),
                                  snapshot.module.text());
    if (!right_library(snapshot, process)) {
      finding.evidence.emplace_back("the driver was replaced while its old module was running");
      finding.fix = fix_by(step::reboot());
    }
  }
  finding.fix = finding.fix.empty() ? keep_out(snapshot, process, place) : finding.fix;
  findings.push_back(std::move(finding));
}

/// Numba, Triton and cuDNN 8 open the name without a version.
void check_plain_name(const SystemSnapshot& snapshot, const SimulatedProcess& process, const Library* driver,
                      Findings& findings) {
  const std::vector<Place> places = process.loader.places("libcuda.so", nullptr);
  if (!places.empty()) {
    judge_winner(snapshot, process, places.front(), explain_place(snapshot, places.front()), findings);
    return;
  }
  const auto& lookups = process.loader.lookups();
  const auto asked = std::ranges::find(lookups, "libcuda.so", &Lookup::name);
  if (driver != nullptr && (snapshot.wsl || asked != lookups.end())) {
    const Path plain = driver->place.path.parent_path() / "libcuda.so";
    findings.push_back(
        {.cause = Cause::driver_plain_name,
         .severity = asked != lookups.end() ? Severity::error : Severity::warning,
         .summary = "libcuda.so.1 resolves, but libcuda.so does not, and some programs open that name",
         .evidence = explain_place(snapshot, driver->place),
         .fix = is_file(plain) ? prepend_entry("LD_LIBRARY_PATH", plain.parent_path())
                               : fix_by(step::Run{{"ln", "-s", driver->place.path,
                                                   snapshot.host.system("/usr/lib/libcuda.so")},
                                                  true})});
  }
}

void report_no_library(const SystemSnapshot& snapshot, const SimulatedProcess& process, Findings& findings) {
  const auto right = right_library(snapshot, process);
  // A container sees the host's module even where it was given no GPU.
  const bool has_access =
      snapshot.wsl || right || process.needs_driver() || is_present(snapshot.host.system("/dev/nvidiactl"));
  findings.push_back(
      {.cause = Cause::driver_library_missing,
       .severity = has_access ? Severity::error : Severity::note,
       .summary = "the machine has a driver, but libcuda.so.1 does not resolve here",
       .evidence = {right ? "installed but unreachable: " + right->string()
                          : "not installed; a container gets it only when it is started with GPUs"},
       .fix = right ? prepend_entry("LD_LIBRARY_PATH", right->parent_path())
                    : install_driver(snapshot.driver.version.major()),
       .about = {std::string{k_driver_soname}}});
}

void report_no_driver(const SystemSnapshot& snapshot, Findings& findings) {
  const auto card = std::ranges::find_if(snapshot.cards,
                                         [](const Card& other) { return !other.module.starts_with("vfio"); });
  if (card == snapshot.cards.end()) {
    findings.push_back({Cause::no_gpu, Severity::note,
                        "there is no NVIDIA GPU or driver here: programs can be built, and run elsewhere"});
    return;
  }
  const GpuFamily family = card->family.value_or(GpuFamily{});
  const int newest = driver_need(known_releases().back())->to_run.major();
  std::string branch = "a current driver, as far as is known";
  if (!family.last_driver.empty()) {
    branch = fmt::format("driver branch {}, the last that supports it", family.last_driver.text());
  } else if (card->family) {
    branch = fmt::format("driver branch {} or later", family.first_driver.text());
  }
  Strings evidence{fmt::format("PCI device {} is 10de:{}, and no NVIDIA kernel module is loaded",
                               card->address, card->device)};
  if (!card->module.empty()) {
    evidence.push_back(fmt::format("the {} module holds it", card->module));
  }
  const Library* const library = snapshot.processes.front().loader.loaded(k_driver_soname);
  const Version installed =
      library != nullptr && !lies_in(library->real, "compat") && !compat_at(snapshot, library->place.path)
          ? driver_of(library->real)
          : Version{};
  const bool would_serve = !installed.empty() && installed >= family.first_driver &&
                           (family.last_driver.empty() || installed.first(1) <= family.last_driver);
  if (!installed.empty()) {
    evidence.push_back(fmt::format("driver {} is installed{}", installed.text(),
                                   would_serve
                                       ? "; Secure Boot or a new kernel can keep its module from loading"
                                       : ", and does not support it"));
  }
  findings.push_back(
      {.cause = Cause::driver_missing,
       .severity = Severity::error,
       .summary = fmt::format("the {} card has no running driver; it needs {}",
                              card->family ? family.name : "NVIDIA", branch),
       .evidence = evidence,
       .fix = would_serve
                  ? fix_by(step::Run{{"modprobe", "nvidia"}, true})
                  : install_driver(family.last_driver.empty() ? newest : family.last_driver.major())});
}

} // namespace

void check_driver_library(const SystemSnapshot& snapshot, Findings& findings) {
  const bool has_driver = !snapshot.driver.version.empty() || !snapshot.module.empty() || snapshot.wsl;
  if (!has_driver && !has_tegra_driver(snapshot.host)) {
    report_no_driver(snapshot, findings);
  }
  for (const SimulatedProcess& process : snapshot.processes) {
    const Library* const driver = process.loader.loaded(k_driver_soname);
    if (driver != nullptr) {
      judge_winner(snapshot, process, driver->place, explain_winner(snapshot, process, *driver), findings);
    } else if (has_driver && process.loader.places(std::string{k_driver_soname}, nullptr).empty()) {
      report_no_library(snapshot, process, findings);
    }
    check_plain_name(snapshot, process, driver, findings);
  }
}

} // namespace cudaenv::doctor
