#include "installer/wheel_tool.hpp"

#include <unistd.h>

namespace cudaenv {
namespace {

/// Both tools, and pyenv's shims, look for a project from the working folder up. Others can write to /tmp.
void leave_project() {
  if (::chdir("/") != 0) {
    ::_exit(127);
  }
}

/// Without what leads to a project: its virtual environment, and folders on PATH that are relative.
Environment outside_projects(Environment environment) {
  const Path venv = environment.get("VIRTUAL_ENV");
  Strings folders = environment.list("PATH");
  std::erase_if(folders, [&](const std::string& folder) {
    return !folder.starts_with('/') || (!venv.empty() && is_within(folder, venv));
  });
  environment.set("PATH", folders.empty() ? std::nullopt : std::optional{join(folders, ":")});
  for (const char* name :
       {"VIRTUAL_ENV", "UV_PROJECT", "UV_PROJECT_ENVIRONMENT", "UV_WORKING_DIR", "UV_WORKING_DIRECTORY"}) {
    environment.set(name, std::nullopt);
  }
  return environment;
}

/// Empty if there is none.
Strings pip_command(const Environment& environment) {
  for (const char* name : {"pip3", "pip"}) {
    if (const auto program = find_program(name, environment)) {
      return {*program};
    }
  }
  if (const auto python = find_program("python3", environment);
      python && run({.arguments = {*python, "-m", "pip", "--version"},
                     .environment = environment,
                     .before_exec = leave_project})
                        .status == 0) {
    return {*python, "-m", "pip"};
  }
  return {};
}

/// Whoever has told uv of an index or a proxy may have told pip nothing.
bool uv_has_settings(const Host& host) {
  const Environment& environment = host.environment;
  const Path own = environment.get("XDG_CONFIG_HOME");
  return is_file((own.empty() ? host.home() / ".config" : own) / "uv/uv.toml") ||
         is_file(host.system("/etc/uv/uv.toml")) ||
         std::ranges::any_of(
             std::array{"UV_CONFIG_FILE", "UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_FIND_LINKS"},
             [&](const char* name) { return !environment.get(name).empty(); });
}

} // namespace

std::unique_ptr<WheelTool> WheelTool::find(const Host& host) {
  const Environment environment = outside_projects(host.environment);
  const auto uv = find_program("uv", environment);
  if (Strings pip = uv && uv_has_settings(host) ? Strings{} : pip_command(environment); !pip.empty()) {
    return pip_tool(std::move(pip), environment);
  }
  if (uv) {
    return uv_tool({*uv}, environment);
  }
  // By activating it the user has let its programs run, but its pip.conf would be the project's.
  const Path venv = host.environment.get("VIRTUAL_ENV");
  if (venv.is_absolute() && is_program(venv / "bin/pip") && !is_present(venv / "pip.conf")) {
    return pip_tool({venv / "bin/pip"}, environment);
  }
  throw Unavailable{"--from pip needs a pip or uv of your own, and neither is on PATH",
                    Hint{"install one of them, such as the package python3-pip"}};
}

WheelTool::WheelTool(Strings command, Environment environment)
    : m_command{std::move(command)}, m_environment{std::move(environment)} {}

Process WheelTool::command(const Strings& arguments) const {
  Process process{.arguments = m_command, .environment = m_environment, .before_exec = leave_project};
  append_all(process.arguments, arguments);
  append_all(process.arguments, Strings{"--only-binary", ":all:"});
  if (m_patience == Patience::brief) {
    process.environment.set("PIP_RETRIES", "1");
    process.environment.set("UV_HTTP_RETRIES", "1");
  }
  return process;
}

} // namespace cudaenv
