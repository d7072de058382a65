// The GPU is not covered: it is too old or too new for the toolkit, cuDNN or a framework.
#include "catalog/cudnns.hpp"
#include "catalog/match.hpp"
#include "catalog/toolkits.hpp"
#include "doctor/checks.hpp"
#include "doctor/package_advice.hpp"
#include "layout/wheels.hpp"

#include <fmt/format.h>

namespace cudaenv::doctor {
namespace {

/// One process on one GPU.
struct Pairing {
  const SystemSnapshot& snapshot;
  const SimulatedProcess& process;
  const Gpu& gpu;

  std::string gpu_title() const {
    return fmt::format("the {} (compute capability {})", gpu.name, gpu.capability.text());
  }

  /// An old card that only drives the display is no error while a newer one is there.
  Severity severity_if_too_old() const {
    const auto is_newer = [&](const Gpu& other) { return other.capability > gpu.capability; };
    return std::ranges::any_of(snapshot.gpus, is_newer) || snapshot.is_bystander(process) ? Severity::warning
                                                                                          : Severity::error;
  }

  Fix cure() const {
    if (process.framework) {
      if (Fix other_build = install_suitable_framework(snapshot, process); !other_build.empty()) {
        return other_build;
      }
      if (gpu.capability.major() >= 8) { // no release has dropped these
        return change_packages(step::ChangePackages::Action::upgrade, {process.framework->package});
      }
    }
    const Match match = find_match({.driver = snapshot.driver.version, .capabilities = {gpu.capability}});
    if (process.kind == SimulatedProcess::Kind::wheels && !match.cuda.empty()) {
      if (Fix wheels = change_wheels(snapshot, process.cuda.major(), match.cuda.major()); !wheels.empty()) {
        return wheels;
      }
    }
    if (match.cuda.empty()) {
      return fix_by(
          step::ByHand{"no CUDA that this driver runs supports this GPU: " + join(match.reasons, "; ")});
    }
    const Fix use = use_toolkit(match.cuda, process.library("libcudnn") != nullptr ? match.cudnn : Version{},
                                match.fitting);
    // A program asks for its own major, whatever is selected.
    const bool follows_selection =
        process.kind == SimulatedProcess::Kind::environment ||
        (process.kind == SimulatedProcess::Kind::program && match.cuda.major() == process.cuda.major());
    return follows_selection
               ? use
               : fix_by(step::ByHand{fmt::format(
                     "get a build of {} for CUDA {}, or build it after 'cudaenv use {}'",
                     process.kind == SimulatedProcess::Kind::wheels ? "these packages" : process.title,
                     match.cuda.text(), match.cuda.text())});
  }

  /// A framework that brings no cuDNN of its own stays, if it takes one that suits the GPU.
  Fix cure_cudnn(const Library& cudnn) const {
    const Match match = find_match({.driver = snapshot.driver.version, .capabilities = {gpu.capability}});
    const bool can_stay = process.build && !process.framework->release.traits().always_brings_libraries &&
                          match.cuda.major() == process.cuda.major() && !match.cudnn.empty() &&
                          process.build->takes_cudnn(match.cudnn);
    if (!can_stay) {
      return cure();
    }
    if (is_among_packages(cudnn.real)) {
      return change_packages(
          step::ChangePackages::Action::install,
          {fmt::format("nvidia-cudnn-cu{}=={}.*", process.cuda.major(), match.cudnn.series().text())});
    }
    return use_toolkit(process.cuda, match.cudnn, toolkits_of_major(process.cuda.major()));
  }
};

std::string listed(const std::vector<Version>& targets) {
  Strings texts;
  for (const Version& target : targets) {
    texts.push_back(target.text());
  }
  return join(texts, " ");
}

void check_targets(const Pairing& pairing, Findings& findings) {
  const SimulatedProcess& process = pairing.process;
  const bool has_own = process.framework && !process.framework->targets.empty();
  std::vector<Version> targets = has_own ? process.framework->targets : gpu_targets(process.cuda);
  if (process.build && !has_own) {
    std::erase_if(targets, [&](const Version& target) { return target < process.build->min_capability; });
  }
  const bool is_toolkit = process.kind == SimulatedProcess::Kind::environment;
  std::string user = fmt::format("the CUDA {} of {}", process.cuda.text(), process.title);
  if (is_toolkit) {
    user = "CUDA " + process.cuda.text();
  } else if (process.framework) {
    user = process.title;
  }
  // Of a framework whose files do not list its targets, only the bounds are known.
  const Strings evidence{process.framework && !has_own && !targets.empty()
                             ? fmt::format("{} is for compute capability {} to {}", user,
                                           targets.front().text(), targets.back().text())
                             : fmt::format("{} has code for compute capability {}", user, listed(targets))};
  const GpuFit fit = gpu_fit(targets, pairing.gpu.capability);
  if (fit == GpuFit::too_old) {
    findings.push_back({Cause::gpu_too_old, pairing.severity_if_too_old(),
                        fmt::format("{} {} {}: it needs {} or more", user,
                                    process.framework ? "will ignore" : "does not support",
                                    pairing.gpu_title(), targets.front().text()),
                        evidence, pairing.cure()});
  } else if (fit == GpuFit::by_ptx && has_own && !process.framework->has_ptx) {
    findings.push_back({Cause::gpu_too_new, Severity::error,
                        fmt::format("{} has neither machine code nor PTX for {}", user, pairing.gpu_title()),
                        evidence, pairing.cure()});
  } else if (fit == GpuFit::by_ptx && (has_own || !process.cuda_is_floor)) {
    findings.push_back({Cause::gpu_too_new, Severity::warning,
                        fmt::format("{} is older than {}, which runs only what the driver compiles from PTX",
                                    user, pairing.gpu_title()),
                        evidence, pairing.cure()});
  } else if (fit == GpuFit::binary && is_toolkit && pairing.snapshot.toolkit->compiler) {
    const Version& capability = pairing.gpu.capability;
    findings.push_back({Cause::gpu_too_new,
                        Severity::warning,
                        fmt::format("nvcc {} rejects compute_{}{}, the target for {}", process.cuda.text(),
                                    capability.major(), capability.minor(), pairing.gpu_title()),
                        {evidence.front(), "code for an earlier target of the same major still runs on it"},
                        pairing.cure()});
  }
}

void check_cudnn_targets(const Pairing& pairing, const Library& library, Findings& findings) {
  const Version version = release_of(pairing.snapshot, library.real).first(3);
  const Component* const entry = cudnn_of(pairing.snapshot, library.real);
  const Version assumed = pairing.process.cuda.empty() ? Version{12, 0} : pairing.process.cuda;
  const Version cuda = entry != nullptr && !entry->cuda.empty() ? entry->cuda : assumed;
  const auto least = version.size() >= 2 ? cudnn_min_capability(version, cuda) : std::nullopt;
  const Version first = first_cudnn_for(pairing.gpu.capability);
  if (least && pairing.gpu.capability < *least) {
    findings.push_back({Cause::gpu_too_old, pairing.severity_if_too_old(),
                        fmt::format("cuDNN {} does not support {}: it needs {} or more", version.text(),
                                    pairing.gpu_title(), least->text()),
                        explain_place(pairing.snapshot, library.place), pairing.cure_cudnn(library)});
  } else if (version < first.first(version.size()) && !version.empty()) {
    findings.push_back({Cause::gpu_too_new, Severity::warning,
                        fmt::format("cuDNN {} is older than {}, for which {} was the first", version.text(),
                                    pairing.gpu_title(), first.text()),
                        explain_place(pairing.snapshot, library.place), pairing.cure_cudnn(library)});
  }
}

} // namespace

void check_gpus(const SystemSnapshot& snapshot, Findings& findings) {
  for (const SimulatedProcess& process : snapshot.processes) {
    for (const Gpu& gpu : snapshot.gpus) {
      if (gpu.capability.empty()) {
        continue;
      }
      const std::size_t before = findings.size();
      check_targets({snapshot, process, gpu}, findings);
      const bool is_all_unfit = findings.size() > before && findings.back().cause == Cause::gpu_too_old;
      if (process.framework && findings.size() > before) {
        findings.back().about = {process.framework->package};
      }
      if (const Library* const cudnn = process.library("libcudnn"); cudnn != nullptr && !is_all_unfit) {
        check_cudnn_targets({snapshot, process, gpu}, *cudnn, findings);
      }
    }
  }
}

} // namespace cudaenv::doctor
