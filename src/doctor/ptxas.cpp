#include "doctor/ptxas.hpp"

#include "activate/changes.hpp"
#include "layout/wheels.hpp"

namespace cudaenv::doctor {
namespace {

std::optional<Path> wheel_root(const SystemSnapshot& snapshot, const SimulatedProcess& process) {
  for (const Path& site : snapshot.python->sites) {
    if (Path root = wheel_compiler_root(site, process.cuda.major()); is_folder(root)) {
      return root;
    }
  }
  return std::nullopt;
}

/// In the one folder that XLA is told to prefer. It need not be there.
XlaPtxas preferred_ptxas(const SystemSnapshot& snapshot, const SimulatedProcess& process) {
  const FrameworkRelease& release = process.framework->release;
  if (release.is_at_least(release.traits().sets_xla_root_since)) {
    if (const Path named = snapshot.variable(release.traits().xla_root_variable); !named.empty()) {
      return {named / "bin/ptxas", XlaPtxas::Via::variable};
    }
    // From CUDA 13 all wheels share this folder. It overrides the flag even if none of them has a ptxas.
    if (const auto root = wheel_root(snapshot, process)) {
      return {*root / "bin/ptxas", XlaPtxas::Via::wheel};
    }
  }
  const Path flagged = flagged_xla_root(snapshot);
  return {flagged.empty() ? Path{} : flagged / "bin/ptxas", XlaPtxas::Via::flag};
}

} // namespace

bool has_xla(const SimulatedProcess& process) {
  return process.build &&
         process.framework->release.is_at_least(process.framework->release.traits().has_xla_since);
}

Version least_ptxas(const SimulatedProcess& process) {
  return process.build->cuda.first(process.build->tested ? 1 : 2);
}

std::string flagged_xla_root(const SystemSnapshot& snapshot) {
  const std::string flags = snapshot.variable("XLA_FLAGS");
  const std::string_view rest = text_after(flags, k_xla_data_flag).value_or("");
  const bool quoted = rest.starts_with('"') || rest.starts_with('\'');
  return std::string{quoted ? rest.substr(1, rest.find(rest.front(), 1) - 1)
                            : rest.substr(0, rest.find(' '))};
}

std::optional<XlaPtxas> find_xla_ptxas(const SystemSnapshot& snapshot, const SimulatedProcess& process) {
  if (!has_xla(process)) {
    return std::nullopt;
  }
  if (XlaPtxas preferred = preferred_ptxas(snapshot, process); is_program(preferred.path)) {
    return preferred;
  }
  const Paths on_path = programs_on_path(snapshot.host, "ptxas");
  return on_path.empty() ? std::nullopt : std::optional{XlaPtxas{on_path.front(), XlaPtxas::Via::path}};
}

std::optional<Path> wheel_ptxas(const SystemSnapshot& snapshot, const SimulatedProcess& process) {
  const auto root = wheel_root(snapshot, process);
  return root && is_program(*root / "bin/ptxas") ? std::optional{*root / "bin/ptxas"} : std::nullopt;
}

} // namespace cudaenv::doctor
