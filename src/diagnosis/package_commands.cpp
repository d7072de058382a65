#include "diagnosis/package_commands.hpp"

namespace cudaenv {
namespace {

using Action = step::ChangePackages::Action;
using Tool = PythonInstaller::Tool;
using What = step::InstallOnSystem::What;

Strings operator+(Strings words, const Strings& more) {
  append_all(words, more);
  return words;
}

std::string name_in(const std::string& requirement) {
  return requirement.substr(0, requirement.find_first_of("[=<>~! @"));
}

/// The option, once for each package.
Strings for_each_name(const char* option, const Strings& requirements) {
  Strings words;
  for (const std::string& requirement : requirements) {
    words.insert(words.end(), {option, name_in(requirement)});
  }
  return words;
}

/// pip and `uv pip` take the same.
Strings pip_words(const step::ChangePackages& change, bool is_uv) {
  Strings words{"install"};
  switch (change.action) {
  case Action::install:
    break;
  case Action::upgrade:
    words.emplace_back("--upgrade");
    break;
  case Action::replace:
    words = words + (is_uv ? for_each_name("--reinstall-package", change.requirements)
                           : Strings{"--force-reinstall"});
    break;
  case Action::reinstall: // uv links an environment's files to its cache, so that may be damaged too
    words = words + Strings{"--force-reinstall", "--no-deps"} + (is_uv ? Strings{"--no-cache"} : Strings{});
    break;
  case Action::build:
    words = words + Strings{"--force-reinstall", "--no-deps", "--no-cache-dir"} +
            for_each_name("--no-binary", change.requirements);
    break;
  case Action::build_against_installed:
    words = words + Strings{"--force-reinstall", "--no-deps", "--no-cache-dir", "--no-build-isolation"} +
            for_each_name("--no-binary", change.requirements);
    break;
  case Action::rebuild_editable:
    words = words + Strings{"--force-reinstall", "--no-deps", "--no-build-isolation", "--editable"};
    break;
  case Action::remove:
    words = is_uv ? Strings{"uninstall"} : Strings{"uninstall", "-y"};
    break;
  }
  words = words + change.requirements;
  // uv lets UV_DEFAULT_INDEX win over --index-url.
  return change.index.empty() ? words
                              : words + Strings{is_uv ? "--default-index" : "--index-url", change.index};
}

/// A change that the project's lock has to know of, or the next sync undoes it.
bool changes_lock(const step::ChangePackages& change, const PythonInstaller& installer) {
  return !installer.project.empty() &&
         contains(std::array{Action::install, Action::upgrade, Action::replace}, change.action);
}

/// "pytorch-cu126" for an index that ends in "/cu126".
std::string name_for_index(const step::ChangePackages& change) {
  return name_in(change.requirements.front()) + '-' + Path{change.index}.filename().string();
}

PlainSteps in_uv_project(const step::ChangePackages& change, const Path& project) {
  Strings words = Strings{"uv", "add", "--project", project} + change.requirements;
  if (change.action == Action::upgrade) {
    words = words + for_each_name("--upgrade-package", change.requirements);
  }
  if (!change.index.empty()) {
    words = words + Strings{"--index", name_for_index(change) + '=' + change.index};
  }
  return {step::Run{words}};
}

PlainSteps in_poetry_project(const step::ChangePackages& change, const Path& project) {
  const Strings poetry{"poetry", "-C", project};
  Strings add = poetry + Strings{"add"};
  for (const std::string& requirement : change.requirements) {
    const bool is_bare = change.action == Action::upgrade && name_in(requirement) == requirement;
    add.push_back(is_bare ? requirement + "@latest" : requirement);
  }
  if (change.index.empty()) {
    return {step::Run{add}};
  }
  const std::string source = name_for_index(change);
  return {step::Run{poetry + Strings{"source", "add", "--priority=explicit", source, change.index}},
          step::Run{add + Strings{"--source", source}}};
}

bool is_for_conda(const step::ChangePackages& change, const PythonInstaller& installer) {
  return change.index.empty() && change.action != Action::build &&
         change.action != Action::build_against_installed &&
         std::ranges::all_of(change.requirements, [&](const std::string& requirement) {
           return installer.from_conda.contains(name_in(requirement));
         });
}

PlainSteps with_conda(const step::ChangePackages& change, const PythonInstaller& installer) {
  Strings words{installer.conda, "install"};
  if (change.action == Action::remove) {
    words = {installer.conda, "remove", "--force"};
  } else if (change.action == Action::upgrade) {
    words = {installer.conda, "update"};
  } else if (change.action != Action::install) {
    words.emplace_back("--force-reinstall");
  }
  words = words + Strings{"-y", "-p", installer.prefix};
  for (const std::string& requirement : change.requirements) {
    const std::string name = name_in(requirement);
    const std::string range = change.action == Action::upgrade ? "" : requirement.substr(name.size());
    words.push_back(installer.from_conda.at(name) + range.substr(0, range.find('+')));
  }
  return {step::Run{words}};
}

Strings install_words(Distribution distribution) {
  switch (distribution) {
  case Distribution::ubuntu:
  case Distribution::debian:
    return {"apt", "install"};
  case Distribution::rhel:
  case Distribution::fedora:
    return {"dnf", "install"};
  case Distribution::suse:
    return {"zypper", "install"};
  case Distribution::arch:
  case Distribution::other:
    break;
  }
  return {"pacman", "-S"};
}

/// In the order of `Distribution`. The driver's are in NVIDIA's repository, but for Ubuntu's and Arch's.
std::array<Strings, 6> packages_for(const step::InstallOnSystem& install) {
  const std::string& detail = install.detail;
  switch (install.what) {
  case What::driver:
    return {{{"nvidia-driver-" + detail},
             {"cuda-drivers-" + detail},
             {},
             {},
             {"cuda-drivers-" + detail},
             {"nvidia-open-dkms"}}};
  case What::kernel_headers:
    return {{{"linux-headers-" + detail},
             {"linux-headers-" + detail},
             {"kernel-devel-" + detail},
             {"kernel-devel-" + detail},
             {"kernel-default-devel"},
             {"linux-headers"}}};
  case What::compiler:
    return {{{"g++"}, {"g++"}, {"gcc-c++"}, {"gcc-c++"}, {"gcc-c++"}, {"gcc"}}};
  case What::python_headers:
  case What::file:
    break;
  }
  const std::string python = "python" + detail;
  return {{{python + "-dev"},
           {python + "-dev"},
           {python + "-devel"},
           {python + "-devel"},
           {replace_all(python, ".", "") + "-devel"},
           {"python"}}};
}

Strings search_words(Distribution distribution, const std::string& file) {
  const std::string tool = install_words(distribution).front();
  if (tool == "apt") {
    return {"apt-file", "search", file};
  }
  if (tool == "zypper") {
    return {tool, "search", "--provides", file};
  }
  return {tool, tool == "dnf" ? "provides" : "-F", file};
}

} // namespace

PlainSteps commands_for(const step::ChangePackages& change, const PythonInstaller& installer) {
  if (changes_lock(change, installer)) {
    return (installer.tool == Tool::uv ? in_uv_project : in_poetry_project)(change, installer.project);
  }
  if (is_for_conda(change, installer)) {
    return with_conda(change, installer);
  }
  const bool is_uv = installer.tool == Tool::uv;
  Strings words = pip_words(change, is_uv);
  if (is_uv) {
    words.insert(words.begin() + 1, {"--python", installer.python});
  }
  words = (is_uv ? Strings{"uv", "pip"} : Strings{installer.python, "-m", "pip"}) + words;
  return {
      step::Run{change.build_variables.empty() ? words : Strings{"env"} + change.build_variables + words}};
}

PlainSteps commands_for(const step::InstallOnSystem& install, Distribution distribution, bool is_wsl) {
  if (distribution == Distribution::other && !(is_wsl && install.what == What::driver)) {
    constexpr std::array k_things{"NVIDIA's driver {}", "the headers of kernel {}", "gcc and g++",
                                  "the headers of Python {}", "the package that has {}"};
    const char* const thing = k_things.at(static_cast<std::size_t>(install.what));
    return {step::ByHand{"install " + replace_all(thing, "{}", install.detail) +
                         " with this distribution's own tool"}};
  }
  if (install.what == What::file) {
    return {step::Run{search_words(distribution, install.detail)}, step::ByHand{"then install that package"}};
  }
  const Strings words =
      install_words(distribution) + packages_for(install).at(static_cast<std::size_t>(distribution));
  if (install.what != What::driver) {
    return {step::Run{words, true}};
  }
  if (is_wsl) {
    return {step::Run{{"wsl.exe", "--shutdown"}},
            step::ByHand{"after installing driver " + install.detail + " or later in Windows"}};
  }
  const Strings module{"dnf", "module", "install", "nvidia-driver:" + install.detail + "-dkms"};
  return {step::Run{words.front() == "dnf" ? module : words, true}, step::Run{{"reboot"}, true}};
}

} // namespace cudaenv
