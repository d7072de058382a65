#include "ops/project.hpp"

#include "ops/sync_plan.hpp"
#include "project/folder.hpp"
#include "select/pin.hpp"
#include "select/request.hpp"
#include "select/wheels.hpp"
#include "util/error.hpp"

namespace cudaenv {

Project find_project(const Context& context, bool with_outer_pin) {
  const Host& host = context.host;
  Project project{.folder = find_project_folder(host.cwd, host.home())};
  project.pin_file = project.folder / k_pin_name;
  const auto repository = find_repository(host.cwd, host.home());
  if (const auto pin = find_pin(host);
      pin && (with_outer_pin || !repository || is_within(*pin, *repository))) {
    project.pin_file = *pin;
    if (project_files_in(project.folder).empty()) {
      project.folder = pin->parent_path();
    }
  }
  std::vector<PythonEnvironment> own = project_environments(host, project.pin_file.parent_path());
  move_to_front(own, &PythonEnvironment::has_nvidia_wheels);
  const auto active = find_python_environment(host, project.pin_file.parent_path());
  const bool is_active_own = active && std::ranges::any_of(own, [&](const PythonEnvironment& one) {
                               return real_path(one.prefix) == real_path(active->prefix);
                             });
  project.owns_python = !own.empty();
  project.python = own.empty() || (is_active_own && active->activated) ? active : own.front();
  if (project.python) {
    project.wheels = cuda_of_wheels(*project.python).value_or(Version{}).series();
  }
  return project;
}

Needs read_project_needs(const Context& context, const Project& project) {
  Needs needs = read_needs({project.folder}, context.host);
  if (!project.python) {
    return needs;
  }
  // An environment that is activated, or lies above the project, may be any other project's.
  const Path place = project.python->prefix.parent_path();
  const bool is_above =
      place != project.folder && place != project.pin_file.parent_path() && is_within(project.folder, place);
  if ((!project.owns_python || is_above) && !needs.brings_libraries()) {
    return needs;
  }
  const Path& site = project.python->site_packages;
  EnvironmentFacts facts{project.wheels, torch_cuda_version(site).value_or(Version{}).series()};
  if (const Strings records = list_names(site, "torch-"); !records.empty()) {
    facts.torch_release = version_after(records.back(), "-").value_or(Version{});
  }
  return with_environment(std::move(needs), facts);
}

Profile profile_of_project(const Context& context) try {
  return profile_for(read_project_needs(context, find_project(context, true)));
} catch (const Error&) {
  return Profile::standard;
}

} // namespace cudaenv
