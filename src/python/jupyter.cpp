#include "python/jupyter.hpp"

#include "util/json.hpp"

namespace cudaenv {
namespace {

/// In the order of jupyter_core's `jupyter_path`.
Paths jupyter_search_path(const Host& host, const PythonEnvironment& python) {
  Paths folders;
  for (const std::string& entry : host.environment.list("JUPYTER_PATH")) {
    folders.push_back(host.cwd / entry);
  }
  const auto told = host.environment.find("JUPYTER_PREFER_ENV_PATH");
  const bool is_own_environment =
      is_file(python.prefix / "pyvenv.cfg") ||
      (is_folder(python.prefix / "conda-meta") && host.environment.get("CONDA_DEFAULT_ENV") != "base");
  const bool prefers_environment =
      told ? !contains(Strings{"no", "n", "false", "off", "0", "0.0"}, lowercase(*told)) : is_own_environment;
  if (prefers_environment) {
    folders.push_back(python.prefix / "share/jupyter");
  }
  if (const auto own = jupyter_data_folder(host)) {
    folders.push_back(*own);
  }
  append_all(folders, Paths{python.prefix / "share/jupyter", host.system("/usr/local/share/jupyter"),
                            host.system("/usr/share/jupyter")});
  return folders;
}

/// Jupyter puts its own interpreter in the place of a bare "python". A venv is known by its folder, since its
/// interpreter is a link to one that others share.
bool starts_python(const Path& program, const PythonEnvironment& python) {
  return program.filename().native().starts_with("python") &&
         (!program.has_parent_path() ||
          real_path(program.parent_path()) == real_path(python.program.parent_path()));
}

/// As Python's Template.safe_substitute: $NAME, ${NAME} and $$. An unknown name stays as it is.
std::string substitute_variables(std::string_view text, const Environment& environment) {
  const auto is_of_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  std::string result;
  for (std::size_t at = text.find('$'); at != std::string_view::npos; at = text.find('$')) {
    result += text.substr(0, at);
    text.remove_prefix(at + 1);
    const bool has_braces = text.starts_with('{');
    const std::string_view rest = text.substr(has_braces ? 1 : 0);
    const std::string_view name{rest.begin(), std::ranges::find_if_not(rest, is_of_name)};
    const auto value = environment.find(name);
    if (value && (!has_braces || rest.substr(name.size()).starts_with('}'))) {
      result += *value;
      text.remove_prefix(name.size() + (has_braces ? 2 : 0));
    } else {
      result += '$';
      text.remove_prefix(text.starts_with('$') ? 1 : 0);
    }
  }
  return result += text;
}

} // namespace

std::optional<Path> jupyter_data_folder(const Host& host) {
  if (const Path named = host.environment.get("JUPYTER_DATA_DIR"); !named.empty()) {
    return host.cwd / named;
  }
  if (const Path data = host.environment.get("XDG_DATA_HOME"); data.is_absolute()) {
    return data / "jupyter";
  }
  return host.home().is_absolute() ? std::optional{host.home() / ".local/share/jupyter"} : std::nullopt;
}

std::vector<JupyterKernel> kernels_of(const Host& host, const PythonEnvironment& python) {
  std::vector<JupyterKernel> kernels;
  Strings names;
  for (const Path& folder : jupyter_search_path(host, python)) {
    for (const Path& file : glob_paths(folder, "kernels/*/kernel.json")) {
      JupyterKernel kernel{lowercase(file.parent_path().filename().native()), file};
      if (contains(names, kernel.name)) {
        continue;
      }
      names.push_back(kernel.name);
      const Json spec = Json::parse(read_head(file, k_mib)).value_or(Json{});
      for (const auto& [name, value] : spec["env"].members()) {
        kernel.variables[name] = value.text();
      }
      if (const Json::Array& words = spec["argv"].items();
          !words.empty() && starts_python(words.front().text(), python)) {
        kernels.push_back(std::move(kernel));
      }
    }
  }
  return kernels;
}

Environment kernel_environment(const Environment::Variables& variables, const Environment& server) {
  Environment environment = server;
  for (const auto& [name, value] : variables) {
    environment.set(name, substitute_variables(value, server));
  }
  return environment;
}

} // namespace cudaenv
