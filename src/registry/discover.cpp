#include "registry/discover.hpp"

#include "catalog/kinds.hpp"
#include "layout/owner.hpp"
#include "layout/recognise.hpp"
#include "layout/wheels.hpp"
#include "registry/config.hpp"

#include <set>

namespace cudaenv {
namespace {

class Candidates {
public:
  void add(const Path& root) {
    const auto real = root.is_absolute() ? real_path(root) : std::nullopt;
    if (real && m_seen.insert(*real).second) {
      m_roots.push_back(*real);
    }
  }

  void add_matches(const Path& base, const Strings& patterns) {
    if (!base.is_absolute()) {
      return;
    }
    for (const std::string& pattern : patterns) {
      for (const Path& match : glob_paths(base, pattern)) {
        for (const Path& root : roots_within(match)) {
          add(root);
        }
      }
    }
  }

  Paths take() { return std::move(m_roots); }

private:
  std::set<std::string> m_seen;
  Paths m_roots;
};

void add_loader_folders(Candidates& candidates, const Host& host, const ComponentKinds& kinds) {
  for (const Path& file : glob_paths(host.sysroot, "etc/ld.so.conf.d/*.conf")) {
    for (const std::string& line : split(read_head(file, 64 * k_kib), '\n')) {
      if (line.starts_with('/')) {
        candidates.add(owning_root(host.system(trim(line)), kinds).value_or(Path{}));
      }
    }
  }
}

Paths easybuild_prefixes(const Host& host) {
  return {host.environment.get("EASYBUILD_INSTALLPATH"), host.environment.get("EASYBUILD_PREFIX"),
          host.home() / ".local/easybuild"};
}

Paths spack_prefixes(const Host& host) {
  return {host.environment.get("SPACK_ROOT"), host.home() / "spack", host.system("/opt/spack")};
}

void add_package_managers(Candidates& candidates, const Host& host) {
  for (const std::string& line : split(read_head(host.home() / ".conda/environments.txt", k_mib), '\n')) {
    candidates.add(host.home().empty() ? "" : trim(line));
  }
  for (const Path& prefix : easybuild_prefixes(host)) {
    candidates.add_matches(prefix, {"software/CUDA/*", "software/CUDAcore/*", "software/cuDNN/*"});
  }
  for (const Path& spack : spack_prefixes(host)) {
    candidates.add_matches(spack, {"opt/spack/*/cud[an]*-[0-9]*", "opt/spack/*/*/cud[an]*-[0-9]*"});
  }
}

/// What the user's own start-up lines and loaded modules point at.
void add_from_environment(Candidates& candidates, const Host& host, Strings variables,
                          const ComponentKinds& kinds) {
  const auto add = [&](const Path& path) {
    // Under a sysroot, the variables still name the real system's places.
    const bool outside =
        (is_within(path, "/usr") || is_within(path, "/opt")) && !is_within(path, host.sysroot);
    // Wheels are there because a Python environment is active, and go when it does.
    if (!outside && !is_among_packages(path)) {
      candidates.add(path);
    }
  };
  for (const ComponentKind* kind : kinds) {
    append_all(variables, kind->variables.roots);
  }
  for (const std::string& name : variables) {
    add(host.environment.get(name));
  }
  for (const char* name : {"PATH", "LD_LIBRARY_PATH"}) {
    for (const std::string& entry : host.environment.list(name)) {
      add(owning_root(entry, kinds).value_or(Path{}));
    }
  }
}

/// A pattern for the names that start with the word, in any letter case: [nN][cC][cC][lL]*.
std::string any_case_pattern(const std::string& word) {
  std::string pattern;
  for (const char letter : word) {
    pattern += '[' + lowercase({&letter, 1}) + uppercase({&letter, 1}) + ']';
  }
  return pattern + '*';
}

/// Where archives are unpacked, and where EasyBuild, Spack and sites put their builds.
void add_folders_named_after(const ComponentKind* kind, Candidates& candidates, const Host& host,
                             const Paths& search) {
  const std::string name = any_case_pattern(kind->key);
  const std::string& listed = kind->packaging.manifest_name;
  for (const char* place : {"/usr/local", "/opt", "/opt/nvidia"}) {
    candidates.add_matches(host.system(place), {name});
    if (!listed.empty()) {
      candidates.add_matches(host.system(place), {listed + '*'});
    }
  }
  for (const Path& prefix : easybuild_prefixes(host)) {
    candidates.add_matches(prefix, {"software/" + kind->title + "/*"});
  }
  for (const Path& spack : spack_prefixes(host)) {
    candidates.add_matches(
        spack, {"opt/spack/*/" + kind->key + "-[0-9]*", "opt/spack/*/*/" + kind->key + "-[0-9]*"});
  }
  for (const Path& folder : search) {
    candidates.add_matches(folder, {name + "/*", "*/" + name, "*/" + name + "/*", "*/*/" + name});
  }
}

} // namespace

Paths candidate_roots(const Host& host, const Store& store) {
  Candidates candidates;
  candidates.add_matches(store.root, {"cuda/*", "cudnn/*"});
  candidates.add_matches(host.sysroot, {"usr/local/cud[an]*", "opt/cud[an]*", "opt/nvidia/cud[an]*",
                                        "usr/lib/cuda*", "opt/nvidia/hpc_sdk"});
  candidates.add(host.system("/usr"));
  add_loader_folders(candidates, host, managed_kinds({}));
  for (const Path& folder : read_config(host, store).search) {
    // Deeper down only CUDA's own names are followed, as in EasyBuild's, Spack's and module trees.
    candidates.add_matches(
        folder, {".", "*", "[cC][uU][dD]*/*", "*/[cC][uU][dD]*", "*/[cC][uU][dD]*/*", "*/*/[cC][uU][dD]*"});
  }
  add_package_managers(candidates, host);
  add_from_environment(candidates, host,
                       {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT", "CONDA_PREFIX"},
                       managed_kinds({}));
  return candidates.take();
}

Paths component_only_roots(const Host& host, const Store& store) {
  Candidates candidates;
  const Paths search = read_config(host, store).search;
  for (const ComponentKind* kind : library_kinds()) {
    if (!kind->paired_unless_named) {
      candidates.add_matches(store.root, {kind->key + "/*"});
      add_folders_named_after(kind, candidates, host, search);
    }
  }
  candidates.add(host.system("/usr/local")); // where "make install" puts them
  add_loader_folders(candidates, host, library_kinds());
  add_from_environment(candidates, host, {}, library_kinds());
  return candidates.take();
}

} // namespace cudaenv
