#include "doctor/jit_search.hpp"

#include "catalog/match_options.hpp"
#include "doctor/libraries.hpp"
#include "doctor/tools.hpp"
#include "util/process.hpp"

namespace cudaenv::doctor {
namespace {

using Kind = JitPlace::Kind;

/// What dlopen finds from Python itself, which knows nothing of the wheels.
Paths loader_files(const JitScene& scene, const std::string& name, std::optional<Via> only = {}) {
  Paths files;
  if (scene.loader != nullptr) {
    for (const Place& place : scene.loader->places(name, scene.loader->program())) {
      if (place.via != Via::wheel && place.via == only.value_or(place.via)) {
        files.push_back(place.path);
      }
    }
  }
  return files;
}

/// The toolkits whose runtime the loader finds.
Paths runtime_roots(const JitScene& scene) {
  Paths roots;
  if (scene.loader == nullptr) {
    return roots;
  }
  for (const std::string& name : scene.loader->visible_names("libcudart.so.", nullptr)) {
    const Paths files = loader_files(scene, name);
    if (const auto toolkit = files.empty() ? std::nullopt : toolkit_around(scene.host, files.front())) {
      roots.push_back(toolkit->root);
    }
  }
  return roots;
}

/// The folders that the place's pattern starts from.
Paths folders_of(const JitScene& scene, const JitPlace& place) {
  const Host& host = scene.host;
  Paths folders;
  switch (place.kind) {
  case Kind::site:
    return scene.python.sites;
  case Kind::conda:
    return is_folder(scene.python.prefix / "conda-meta") ? Paths{scene.python.prefix} : Paths{};
  case Kind::home:
    return host.home().empty() ? Paths{} : Paths{host.home()};
  case Kind::python:
    return {python_include_folder(scene.python)};
  case Kind::driver:
    std::ranges::transform(loader_files(scene, std::string{k_driver_soname}), std::back_inserter(folders),
                           &Path::parent_path);
    break;
  case Kind::runtime:
    return runtime_roots(scene);
  case Kind::nvcc:
    if (const auto nvcc = find_program("nvcc", host.environment)) {
      return {nvcc->parent_path().parent_path()};
    }
    break;
  case Kind::system:
    return {host.sysroot};
  case Kind::named_folder:
    if (const std::string value = host.environment.get(place.variable); !value.empty()) {
      return {host.cwd / value};
    }
    break;
  case Kind::list:
    for (const std::string& entry : host.environment.list(place.variable)) {
      folders.push_back(host.cwd / entry);
    }
    break;
  case Kind::loader:
  case Kind::cache:
  case Kind::named_file:
  case Kind::setting:
    break;
  }
  return folders;
}

/// A path, a name on PATH, or a command such as "ccache g++".
Paths named_by(const Host& host, const std::string& value) {
  if (value.empty()) {
    return {};
  }
  const std::string word = is_present(host.cwd / value) ? value : value.substr(0, value.find(' '));
  return contains(word, '/') ? Paths{host.cwd / word} : programs_on_path(host, word);
}

Paths candidates_at(const JitScene& scene, const JitPlace& place) {
  const std::string value = scene.host.environment.get(place.variable);
  if (place.kind == Kind::named_file) {
    return named_by(scene.host, value);
  }
  if (place.kind == Kind::setting) {
    return value == place.pattern ? Paths{scene.host.sysroot} : Paths{};
  }
  if (place.kind == Kind::loader || place.kind == Kind::cache) {
    return loader_files(scene, place.pattern,
                        place.kind == Kind::cache ? std::optional{Via::cache} : std::nullopt);
  }
  if (place.variable == "PATH") {
    return programs_on_path(scene.host, place.pattern);
  }
  Paths files;
  for (const Path& folder : folders_of(scene, place)) {
    append_all(files, glob_paths(folder, place.pattern));
  }
  return files;
}

bool any_exists(const JitScene& scene, const JitPlaces& places) {
  return !follow_search(scene, places).file.empty();
}

} // namespace

SearchResult follow_search(const JitScene& scene, const JitPlaces& places) {
  const JitPlace* dead_end = nullptr;
  for (const JitPlace& place : places) {
    if (dead_end != nullptr && place.kind != Kind::loader) {
      continue;
    }
    for (const Path& file : candidates_at(scene, place)) {
      if (real_path(file) && (place.text.empty() || contains_text(read_head(file, k_mib), place.text))) {
        return {file, &place};
      }
    }
    if (place.is_final && !scene.host.environment.get(place.variable).empty()) {
      dead_end = &place;
    }
  }
  return {.place = dead_end};
}

std::vector<InstalledJitPackage> installed_jit_packages(const JitScene& scene) {
  std::vector<InstalledJitPackage> found;
  Strings titles;
  for (const JitPackage& known : jit_packages()) {
    const auto package = std::ranges::find_if(
        scene.python.packages, [&](const Package& one) { return matches_any(one.name, known.names); });
    if (package != scene.python.packages.end() && known.releases.admits(package->version) &&
        !contains(titles, known.title)) {
      titles.push_back(known.title);
      found.push_back({&known, &*package, any_exists(scene, known.spared_by)});
    }
  }
  return found;
}

std::vector<const JitSearch*> searches_for(const JitScene& scene, const InstalledJitPackage& installed,
                                           const Version& capability) {
  std::vector<const JitSearch*> searches;
  if (!capability.empty() && !installed.known->gpus.admits(capability)) {
    return searches;
  }
  for (const JitSearch& search : installed.known->searches) {
    const auto has_its_tool = [&](const JitSearch* earlier) { return earlier->tool == search.tool; };
    if (std::ranges::none_of(searches, has_its_tool) && search.releases.admits(installed.package->version) &&
        search.gpus.admits(capability) && (search.when.empty() || any_exists(scene, search.when))) {
      searches.push_back(&search);
    }
  }
  return searches;
}

std::string describe(const JitScene& scene, const JitPlace& place) {
  switch (place.kind) {
  case Kind::site:
    return "site-packages";
  case Kind::conda:
    return "a conda environment";
  case Kind::home:
    return "the home folder";
  case Kind::python:
    return python_include_folder(scene.python);
  case Kind::loader:
    return "the loader's search path";
  case Kind::cache:
    return "the loader cache";
  case Kind::driver:
    return "the folder of libcuda.so.1";
  case Kind::runtime:
    return "the toolkit whose libcudart loads";
  case Kind::nvcc:
    return "the toolkit of the nvcc on PATH";
  case Kind::system:
    return (scene.host.sysroot / place.pattern).parent_path();
  case Kind::named_file:
  case Kind::named_folder:
  case Kind::setting:
  case Kind::list:
    break;
  }
  return place.variable;
}

std::vector<Version> toolkits_serving(const JitScene& scene, const InstalledJitPackage& installed,
                                      const std::vector<Version>& capabilities, const Version& driver) {
  std::vector<Version> toolkits = known_toolkits();
  for (const Version& capability : capabilities.empty() ? std::vector<Version>{{}} : capabilities) {
    for (const JitSearch* search : searches_for(scene, installed, capability)) {
      std::erase_if(toolkits, [&](const Version& cuda) {
        return judge_jit_tool(*search, cuda, capability, driver) != JitFault::none;
      });
    }
  }
  return toolkits;
}

Path python_include_folder(const PythonEnvironment& python) {
  // A venv has no headers of its own, and its interpreter may be a copy instead of a link.
  const std::string settings = '\n' + read_head(python.prefix / "pyvenv.cfg", 64 * k_kib);
  const Path home = text_after(text_after(settings, "\nhome").value_or(""), "=").value_or("");
  const Path program = real_path(python.program).value_or(python.program);
  const bool is_copy = is_within(program, real_path(python.prefix).value_or(python.prefix));
  const Path base = (is_copy && !home.empty() ? real_path(home).value_or(home) : program.parent_path());
  const std::string name = program.filename();
  const bool has_release = name.starts_with("python") && contains(name, '.');
  return base.parent_path() / "include" /
         (has_release ? Path{name} : python.site_packages.parent_path().filename());
}

} // namespace cudaenv::doctor
