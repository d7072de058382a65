// XLA, the compiler of JAX and TensorFlow, needs a toolkit's libdevice and ptxas at run time.
#include "catalog/getting.hpp"
#include "doctor/checks.hpp"

#include <fmt/format.h>

namespace cudaenv::doctor {
namespace {

constexpr std::string_view k_flag = "--xla_gpu_cuda_data_dir=";

std::string flagged_root(const SystemSnapshot& snapshot) {
  const std::string flags = snapshot.variable("XLA_FLAGS");
  const std::string_view rest = text_after(flags, k_flag).value_or("");
  const bool quoted = rest.starts_with('"') || rest.starts_with('\'');
  return std::string{quoted ? rest.substr(1, rest.find(rest.front(), 1) - 1)
                            : rest.substr(0, rest.find(' '))};
}

/// Where XLA looks. CUDA_HOME is not among them.
Paths searched_roots(const SystemSnapshot& snapshot, const SimulatedProcess& process) {
  Paths roots{flagged_root(snapshot), snapshot.host.system("/usr/local/cuda-" + process.cuda.text()),
              snapshot.host.system("/usr/local/cuda")};
  const FrameworkTraits& traits = process.framework->release.traits();
  roots.emplace_back(snapshot.variable(traits.xla_root_variable));
  if (!traits.own_xla_root.empty()) {
    append_all(roots, snapshot.python->glob(traits.own_xla_root));
  }
  std::erase(roots, Path{});
  return roots;
}

bool has_libdevice(const Path& root) {
  return !glob_paths(root, "nvvm/libdevice/libdevice*.bc").empty();
}

void check_libdevice(const SystemSnapshot& snapshot, const SimulatedProcess& process, Findings& findings) {
  const FrameworkRelease& release = process.framework->release;
  const Paths roots = searched_roots(snapshot, process);
  if (std::ranges::any_of(roots, has_libdevice) ||
      (reads_wheels(release) &&
       std::ranges::any_of(wheel_compiler_folders(*snapshot.python), has_libdevice))) {
    return;
  }
  const bool is_used = release.is_at_least(release.traits().needs_xla_since) ||
                       !snapshot.variable("XLA_FLAGS").empty() || !snapshot.variable("TF_XLA_FLAGS").empty();
  const bool toolkit_lacks_it = snapshot.toolkit && snapshot.toolkit->parts.libdevice.empty();
  Finding finding{
      .id = "xla-libdevice-missing",
      .severity = is_used || toolkit_lacks_it ? Severity::warning : Severity::note,
      .summary = fmt::format("the XLA compiler of {} finds no nvvm/libdevice", process.title),
      .fix = use_command(snapshot, snapshot.toolkit && process.build->takes_cuda(snapshot.toolkit->version)
                                       ? snapshot.toolkit->version.series()
                                       : process.cuda)};
  for (const Path& root : roots) {
    finding.evidence.push_back("it is not in " + root.string());
  }
  if (toolkit_lacks_it && process.build->takes_cuda(snapshot.toolkit->version)) {
    finding.evidence.push_back(fmt::format("the toolkit at {} has none", snapshot.toolkit->root.string()));
    finding.fix = install_command_for_whole(*snapshot.toolkit);
  }
  findings.push_back(std::move(finding));
}

void check_ptxas(const SystemSnapshot& snapshot, const SimulatedProcess& process, Findings& findings) {
  const Paths on_path = programs_on_path(snapshot.host, "ptxas");
  const std::string flagged = flagged_root(snapshot);
  if (on_path.empty() || (!flagged.empty() && is_program(Path{flagged} / "bin/ptxas"))) {
    return;
  }
  const Tool first = examine_tool(snapshot.host, on_path.front());
  Paths in_wheels;
  for (const Path& root : wheel_compiler_folders(*snapshot.python)) {
    append_all(in_wheels, glob_paths(root, "bin/ptxas"));
  }
  const Package* const wheel = snapshot.python->find("nvidia-cuda-nvcc");
  Version wanted = process.build->cuda.first(process.build->tested ? 1 : 2);
  if (!in_wheels.empty()) {
    wanted = wheel != nullptr ? wheel->version.series() : examine_tool(snapshot.host, in_wheels.front()).cuda;
  }
  if (first.cuda.empty() || first.cuda >= wanted) {
    return;
  }
  Strings evidence{fmt::format("the first on PATH is {}", first.path.string())};
  cite_startup(evidence, snapshot, "PATH", first.path.parent_path().native());
  if (!in_wheels.empty()) {
    evidence.push_back("it precedes the wheel's " + in_wheels.front().string());
  }
  findings.push_back({"xla-ptxas-old", Severity::warning,
                      fmt::format("{} needs the ptxas of CUDA {}, and finds that of {}", process.title,
                                  wanted.text(), first.cuda.text()),
                      evidence,
                      in_wheels.empty() ? use_command(snapshot, process.cuda)
                                        : prepend_command("PATH", in_wheels.front().parent_path())});
}

} // namespace

void check_xla(const SystemSnapshot& snapshot, Findings& findings) {
  for (const SimulatedProcess& process : snapshot.processes) {
    const FrameworkRelease* const release = process.build ? &process.framework->release : nullptr;
    if (release != nullptr && release->is_at_least(release->traits().has_xla_since)) {
      check_libdevice(snapshot, process, findings);
      check_ptxas(snapshot, process, findings);
    }
  }
}

} // namespace cudaenv::doctor
