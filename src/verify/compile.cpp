#include "verify/compile.hpp"

#include "catalog/getting.hpp"
#include "catalog/kinds.hpp"
#include "catalog/toolkits.hpp"
#include "layout/components.hpp"
#include "registry/installed.hpp"
#include "util/error.hpp"
#include "util/write.hpp"
#include "verify/launch.hpp"

#include <fmt/format.h>

#include <cstdlib>

namespace cudaenv {
namespace {

constexpr std::string_view k_source =
#include "embedded/probe.cu.inc"
    ;

/// The GPU's own target or the nearest below: nvcc's default would need the driver to compile PTX.
std::optional<Version> target_for(const Toolkit& toolkit, const Gpu& gpu) {
  const std::vector<Version> targets = gpu_targets(toolkit.version);
  if (targets.empty()) {
    return gpu.capability;
  }
  const auto above = std::upper_bound(targets.begin(), targets.end(), gpu.capability);
  return above == targets.begin() ? std::nullopt : std::optional{*std::prev(above)};
}

std::string first_error(const Outcome& outcome) {
  for (const std::string& line : split(outcome.errors + outcome.output, '\n')) {
    if (contains_text(line, "error") || contains_text(line, "fatal") || contains_text(line, "cannot find")) {
      return std::string{trim(line)};
    }
  }
  return "it " + ending_of(outcome);
}

std::string compiler_advice(const Activation& activation) {
  if (activation.fit.compiler.is_missing) {
    return how_to_get(gcc_kind(), *Spec::parse("latest"), activation.selection.toolkit.version);
  }
  return "run 'cudaenv doctor'";
}

/// " (with gcc 12 and a corrected math header)"; empty if nvcc is as the toolkit has it.
std::string what_was_fitted(const HostFit& fit) {
  Strings parts;
  if (fit.compiler.substitute) {
    parts.push_back(fmt::format("gcc {}", fit.compiler.substitute->major));
  }
  if (fit.math_clash) {
    parts.emplace_back("a corrected math header");
  }
  return parts.empty() ? "" : fmt::format(" (with {})", join(parts, " and "));
}

Stage out_of_time(std::string_view what, std::chrono::seconds limit) {
  return stage_with(Verdict::inconclusive, fmt::format("{} did not finish in {} s", what, limit.count()),
                    "try again, or raise probe_seconds in config.toml");
}

} // namespace

Stage check_compiler(const Activation& activation, const std::optional<Gpu>& gpu,
                     std::chrono::seconds limit) {
  const Selection& selection = activation.selection;
  if (activation.tree.nvcc.empty()) {
    return skipped_stage("the toolkit has no nvcc");
  }
  const WorkFolder folder{std::filesystem::absolute(std::filesystem::temp_directory_path()), "cudaenv-"};
  const Path source = folder.path() / "probe.cu";
  const Path program = folder.path() / "probe";
  write_file(source, k_source, Durability::disposable);

  Strings command{activation.tree.nvcc, source, "-o", program, "-cudart", "shared"};
  if (const auto target = gpu ? target_for(selection.toolkit, *gpu) : std::nullopt) {
    command.push_back(fmt::format("-arch=sm_{}{}", target->major(), target->minor()));
  }
  const Component* cudnn = selection.components.get(cudnn_kind());
  const bool with_cudnn = cudnn != nullptr && !component_headers(*cudnn).empty();
  if (with_cudnn) {
    command.insert(command.end(), {"-DWITH_CUDNN", "-lcudnn"});
  }
  const std::string what =
      (with_cudnn ? "a program that uses cudnn.h" : "a program") + what_was_fitted(activation.fit);

  const Outcome build = run_confined(command, activation.environment, limit);
  if (build.timed_out) {
    return out_of_time("nvcc", limit);
  }
  if (build.status != 0 || !is_file(program)) {
    return stage_with(Verdict::failed, fmt::format("nvcc cannot build {}: {}", what, first_error(build)),
                      compiler_advice(activation));
  }
  if (!gpu) {
    return stage_with(Verdict::passed, fmt::format("built {}, and did not run it", what));
  }
  if (!is_program(program)) {
    return stage_with(Verdict::inconclusive,
                      fmt::format("built {}, but {} may not be run", what, program.string()),
                      "set TMPDIR to a folder that is not mounted noexec");
  }
  const Outcome trial = run_confined({program}, activation.environment, limit);
  if (trial.timed_out) {
    return out_of_time("the program that nvcc built", limit);
  }
  return trial.status == 0 ? stage_with(Verdict::passed, "built and ran " + what)
                           : stage_with(Verdict::failed, "the program that nvcc built " + ending_of(trial),
                                        "run 'cudaenv doctor'");
}

} // namespace cudaenv
