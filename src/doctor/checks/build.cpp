// The build picks another or a partial toolkit.
#include "catalog/match_options.hpp"
#include "doctor/checks.hpp"
#include "doctor/ptxas.hpp"
#include "host/cmake_cache.hpp"
#include "layout/recognise.hpp"

#include <fmt/format.h>

namespace cudaenv::doctor {
namespace {

/// One thing that tells a build which CUDA to use.
struct Claim {
  std::string source;
  Path path;
  Version cuda;
  std::string variable; ///< with `entry`, for finding its start-up line
  std::string entry;
};

Claim claim_of(const Tool& tool) {
  return {"the first " + tool.path.filename().string() + " on PATH", tool.path, tool.cuda, "PATH",
          tool.path.parent_path()};
}

/// The most deliberate first.
std::vector<Claim> claims_of(const SystemSnapshot& snapshot) {
  const Host& host = snapshot.host;
  std::vector<Claim> claims;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT", "CUDA_ROOT"}) {
    if (const auto toolkit = toolkit_at(host, snapshot.variable(variable))) {
      claims.push_back({variable, snapshot.variable(variable), toolkit->version.series(), variable,
                        snapshot.variable(variable)});
    }
  }
  if (const std::string compiler = snapshot.variable("CUDACXX"); is_file(compiler)) {
    claims.push_back({"CUDACXX", compiler, examine_tool(host, compiler).cuda, "CUDACXX", compiler});
  }
  if (snapshot.nvcc) {
    // The distribution's nvcc is on PATH whether anyone chose it or not, and so hides the one they installed.
    const bool is_distributions = snapshot.nvcc->path.parent_path() == host.system("/usr/bin") ||
                                  snapshot.nvcc->path.parent_path() == host.system("/bin");
    Paths others = programs_on_path(host, "nvcc");
    others.push_back(host.system("/usr/local/cuda/bin/nvcc"));
    const auto newer = [&](const Path& other) {
      return examine_tool(host, other).cuda > snapshot.nvcc->cuda;
    };
    if (claims.empty() && is_distributions) {
      if (const auto hidden = std::ranges::find_if(others, newer); hidden != others.end()) {
        claims.push_back({"the nvcc that it hides", *hidden, examine_tool(host, *hidden).cuda, "PATH",
                          hidden->parent_path()});
      }
    }
    claims.push_back(claim_of(*snapshot.nvcc));
  }
  // nvcc runs its own ptxas, and a wheel's is on PATH for the framework that it came with.
  const Paths assemblers = programs_on_path(host, "ptxas");
  if (!assemblers.empty() && !contains_text(assemblers.front().native(), "-packages/nvidia/")) {
    claims.push_back(claim_of(examine_tool(host, assemblers.front())));
  }
  std::erase_if(claims, [](const Claim& claim) { return claim.cuda.empty(); });
  return claims;
}

void check_agreement(const SystemSnapshot& snapshot, const std::vector<Claim>& claims, Findings& findings) {
  const auto other =
      std::ranges::find_if(claims, [&](const Claim& claim) { return claim.cuda != claims.front().cuda; });
  if (other == claims.end()) {
    return;
  }
  Strings evidence;
  std::vector<Version> cudas = known_toolkits(); // a switch to any toolkit makes them agree
  for (const Claim& claim : claims) {
    evidence.push_back(
        fmt::format("{} is {}: CUDA {}", claim.source, claim.path.string(), claim.cuda.text()));
    cite_startup(evidence, snapshot, claim.variable, claim.entry);
  }
  findings.push_back({Cause::toolkits_disagree, Severity::warning,
                      fmt::format("{} is CUDA {}, but {} is {}", other->source, other->cuda.text(),
                                  claims.front().source, claims.front().cuda.text()),
                      evidence, use_toolkit(claims.front().cuda, {}, cudas)});
}

void check_cmake_caches(const SystemSnapshot& snapshot, const Version& cuda, Findings& findings) {
  for (const CmakeCache& cache : find_cmake_caches(snapshot.host.cwd)) {
    const Version cached = examine_tool(snapshot.host, cache.nvcc).cuda;
    if (!is_file(cache.nvcc) || (!cuda.empty() && !cached.empty() && cached != cuda)) {
      const std::string what = is_file(cache.nvcc)
                                   ? fmt::format("CUDA {}, and not {}", cached.text(), cuda.text())
                                   : "an nvcc that is gone";
      findings.push_back({Cause::cmake_cache_stale,
                          Severity::warning,
                          fmt::format("{} builds with {}", cache.file.string(), what),
                          {fmt::format("it names {}, and CMake never looks again", cache.nvcc.string())},
                          change_files(cache.file.parent_path(),
                                       {"rm", "-r", cache.file, cache.file.parent_path() / "CMakeFiles"})});
    }
  }
}

void check_frameworks(const SystemSnapshot& snapshot, Findings& findings) {
  const Version& nvcc = snapshot.nvcc->cuda;
  for (const SimulatedProcess& process : snapshot.processes) {
    if (!process.build || nvcc.empty() || process.build->takes_cuda(nvcc)) {
      continue;
    }

    const bool refuses =
        process.framework->release.traits().builds_within_major && nvcc.major() != process.cuda.major();
    const auto ptxas = find_xla_ptxas(snapshot, process);
    const bool runs_its_ptxas = ptxas && examine_tool(snapshot.host, ptxas->path).cuda == nvcc;
    findings.push_back({Cause::framework_toolkit_differs,
                        refuses ? Severity::warning : Severity::note,
                        fmt::format("nvcc is CUDA {} and {} {} {}, {}", nvcc.text(), process.title,
                                    process.build->tested ? "is built on" : "runs on", process.cuda.text(),
                                    runs_its_ptxas ? "yet compiles its kernels with that toolkit's ptxas"
                                                   : "which matters only for building extensions"),
                        {"the first nvcc on PATH is " + snapshot.nvcc->path.string()},
                        use_toolkit(process.cuda, {}, toolkits_of_major(process.cuda.major()))});
  }
}

void check_wholeness(const SystemSnapshot& snapshot, const Toolkit& toolkit, Findings& findings) {
  const auto lacks = [&](const char* header) { return !find_in(toolkit.parts.headers, header); };
  constexpr std::array k_math_headers{"cublas_v2.h", "cufft.h", "curand.h", "cusolverDn.h", "cusparse.h"};
  Strings missing;
  std::ranges::copy_if(k_math_headers, std::back_inserter(missing), lacks);
  if (has_outside_cublas(toolkit.version) && is_file(snapshot.host.system("/usr/include/cublas_v2.h"))) {
    std::erase(missing, "cublas_v2.h"); // packaged apart
  }
  const bool lacks_headers = lacks("cuda_runtime.h") && lacks("cuda.h");
  // With an nvcc, people expect to build, unless the toolkit was plainly installed without its math
  // libraries. Without one, they expect it only if they set CUDA_HOME or CUDA_PATH themselves.
  const bool misleads =
      toolkit.compiler
          ? lacks_headers || toolkit.layout == Layout::conda || missing.size() < k_math_headers.size()
          : snapshot.toolkit_source <= ToolkitSource::cuda_path && !snapshot.has_selection();
  if (lacks_headers) {
    missing = {"headers"};
  }
  if (!toolkit.compiler) {
    missing.insert(missing.begin(), "nvcc");
  }
  if (!missing.empty()) {
    const bool builds_some = toolkit.compiler && !lacks_headers;
    findings.push_back(
        {Cause::toolkit_partial,
         misleads ? Severity::warning : Severity::note,
         fmt::format("CUDA {} can run, cannot build{}", toolkit.version.text(),
                     builds_some ? " what includes " + missing.front() +
                                       (missing.size() > 1 ? " or the other missing headers" : "")
                                 : ""),
         {fmt::format("{} lacks {}", toolkit.root.string(), join(missing, ", "))},
         install_whole(toolkit) + mend_toolkit(toolkit.version.series())});
  }
}

} // namespace

void check_build(const SystemSnapshot& snapshot, Findings& findings) {
  if (snapshot.nvcc) {
    check_frameworks(snapshot, findings);
  }
  if (!snapshot.may_build()) {
    return;
  }
  const std::vector<Claim> claims = claims_of(snapshot);
  check_agreement(snapshot, claims, findings);
  check_cmake_caches(snapshot, claims.empty() ? Version{} : claims.front().cuda, findings);
  if (snapshot.toolkit) {
    check_wholeness(snapshot, *snapshot.toolkit, findings);
  }
}

} // namespace cudaenv::doctor
