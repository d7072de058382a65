#include "python/environment.hpp"

#include "python/project.hpp"
#include "util/process.hpp"

#include <fmt/format.h>

#include <utility>

namespace cudaenv {

PythonEnvironment python_environment_at(const Path& prefix, bool activated) {
  // A venv's lib folder has one entry; the last match passes over conda's python3.1 link to python3.1x.
  const Paths found = glob_paths(prefix, "lib/python*/site-packages");
  return {prefix, prefix / "bin/python", found.empty() ? Path{} : found.back(), activated};
}

PythonEnvironment python_environment_of(const Path& program) {
  PythonEnvironment python = python_environment_at(program.parent_path().parent_path(), true);
  python.program = program;
  return python;
}

std::optional<Path> venv_of_program(const Path& program) {
  const Path prefix = program.parent_path().parent_path();
  return prefix.is_absolute() && is_file(prefix / "pyvenv.cfg") ? std::optional{prefix} : std::nullopt;
}

std::string project_venv_name(const Environment& environment) {
  const std::string named = environment.get("UV_PROJECT_ENVIRONMENT");
  return named.empty() ? ".venv" : named;
}

std::vector<PythonEnvironment> project_environments(const Host& host, const Path& project) {
  std::vector<PythonEnvironment> found;
  auto usual = host.find_upward({project_venv_name(host.environment)}, S_IFDIR);
  const auto add_usual = [&] { found.push_back(python_environment_at(*std::exchange(usual, {}), false)); };
  for (const Path& folder : project == host.cwd ? Paths{project} : Paths{host.cwd, project}) {
    if (usual && is_within(*usual, folder)) {
      add_usual();
    }
    for (const Path& prefix : environments_of_project(host, folder)) {
      found.emplace_back(python_environment_at(prefix, false)).project = folder;
    }
  }
  if (usual) {
    add_usual();
  }
  return found;
}

std::optional<PythonEnvironment> find_python_environment(const Host& host, const Path& project) {
  const Environment& environment = host.environment;
  if (const Path venv = environment.get("VIRTUAL_ENV"); venv.is_absolute()) {
    return python_environment_at(venv, true);
  }
  // Images put a venv on PATH without activating it.
  if (const auto venv = venv_of_program(find_program("python3", environment).value_or(Path{}))) {
    return python_environment_at(*venv, true);
  }
  // conda activates "base" in every shell, which says nothing about the project at hand.
  const Path conda = environment.get("CONDA_PREFIX");
  if (!conda.is_absolute() || environment.get("CONDA_DEFAULT_ENV") == "base") {
    if (auto found = project_environments(host, project); !found.empty()) {
      return std::move(found.front());
    }
  }
  return conda.is_absolute() ? std::optional{python_environment_at(conda, true)} : std::nullopt;
}

std::optional<Version> torch_cuda_version(const Path& site) {
  // "cuda = '12.4'", or "cuda: Optional[str] = '12.4'", or None
  if (site.empty()) {
    return std::nullopt;
  }
  const std::string text = '\n' + read_head(site / "torch/version.py", 4 * k_kib);
  const std::string_view value = text_after(text_after(text, "\ncuda").value_or(""), "=").value_or("");
  return Version::parse_prefix(value.substr(std::min<std::size_t>(1, value.size())));
}

std::optional<int> jax_cuda_major(const Path& site) {
  constexpr std::string_view k_plugin = "xla_cuda";
  const Strings plugins = site.empty() ? Strings{} : list_names(site / "jax_plugins", k_plugin);
  const auto cuda = plugins.empty() ? std::nullopt : version_after(plugins.back(), k_plugin);
  return cuda ? std::optional{cuda->major()} : std::nullopt;
}

} // namespace cudaenv
