#include "verify/identity.hpp"

#include "catalog/file_names.hpp"
#include "verify/causes.hpp"

#include <fmt/format.h>

#include <set>

namespace cudaenv {
namespace {

bool is_own(const Evidence& evidence, const LoadedLibrary& library) {
  // NVIDIA's packages of 10.1 and 10.2 keep cuBLAS outside the root.
  const Version& cuda = evidence.selection.toolkit.version;
  if (cuda.major() == 10 && cuda.minor() > 0 && library.soname.starts_with("libcublas") &&
      library.soname.ends_with(".so.10") && !evidence.files.contains(library.soname)) {
    return true;
  }
  return std::ranges::any_of(evidence.files, [&](const auto& file) { return file.second == library.path; });
}

Stage foreign_library(const Evidence& evidence, const LoadedLibrary& library) {
  const Selection& selection = evidence.selection;
  const auto own = evidence.files.find(library.soname);
  if (own != evidence.files.end()) {
    return stage_with(
        Verdict::failed,
        fmt::format("{} came from {}, not from the selection's {}", library.soname, library.path.string(),
                    own->second.string()),
        "look for it in LD_PRELOAD and /etc/ld.so.preload; 'cudaenv doctor' tells which copy wins");
  }
  return stage_with(Verdict::failed,
                    fmt::format("{} came from {}, which is not part of {}", library.soname,
                                library.path.string(), describe(selection)),
                    repair_advice(selection, library.soname));
}

} // namespace

Version runtime_version(const ProbeReport& report) {
  if (!report.runtime.empty()) {
    return report.runtime;
  }
  for (const LoadedLibrary& library : report.libraries) {
    const std::string name = library.path.filename();
    const auto version = Version::parse(text_after(name, "libcudart.so.").value_or(""));
    if (version && version->size() > 2) { // libcudart.so.11.0 is the soname of every 11.x
      return version->series();
    }
  }
  return {};
}

std::optional<Stage> check_versions(const Evidence& evidence) {
  struct Claim {
    const char* part;
    Version found;
    Version registered;
  };
  const Selection& selection = evidence.selection;
  const ProbeReport& report = evidence.report;
  for (const Claim& claim :
       {Claim{"the runtime", runtime_version(report), selection.toolkit.version},
        Claim{"NVRTC", report.nvrtc, selection.toolkit.version},
        Claim{"cuDNN", report.cudnn, selection.cudnn ? selection.cudnn->version : Version{}}}) {
    if (!claim.found.empty() && !claim.found.starts_with(claim.registered.series())) {
      return stage_with(Verdict::failed,
                        fmt::format("{} says that it is {}, but {} is selected", claim.part,
                                    claim.found.text(), claim.registered.text()),
                        "files of two releases are mixed: reinstall it, then run 'cudaenv scan'");
    }
  }
  return std::nullopt;
}

Stage check_identity(const Evidence& evidence) {
  const Selection& selection = evidence.selection;
  const Version& built_for = evidence.report.cudnn_cuda;
  if (built_for.major() > 0 && !is_built_for(built_for, selection.toolkit.version)) {
    return stage_with(Verdict::failed,
                      fmt::format("cuDNN {} was built for CUDA {}, not for {}", evidence.report.cudnn.text(),
                                  built_for.text(), selection.toolkit.version.series().text()),
                      "select a cuDNN for this CUDA with --cudnn, or none with '--cudnn none'");
  }
  std::set<std::string> folders;
  std::size_t count = 0;
  for (const LoadedLibrary& library : evidence.report.libraries) {
    if (library_stem(library.soname) == "libcuda") {
      continue;
    }
    if (!is_own(evidence, library)) {
      return foreign_library(evidence, library);
    }
    folders.insert(library.path.parent_path());
    ++count;
  }
  if (count == 0) {
    return skipped_stage("no library was loaded");
  }
  return stage_with(Verdict::passed,
                    fmt::format("{} from {}", count == 1 ? "1 library" : fmt::format("{} libraries", count),
                                join({folders.begin(), folders.end()}, " and ")));
}

} // namespace cudaenv
