#include "hook/known_project.hpp"

#include "registry/projects.hpp"
#include "select/request.hpp"
#include "util/error.hpp"

namespace cudaenv {

void remember_project_of(const Host& host, const Store& store, const Pin& pin) {
  const Request& request = pin.request;
  if (request.project.empty()) {
    return;
  }
  if (pin.outranked) {
    remember_project(store, request.project, *pin.outranked);
  } else if (request.origin.kind == Origin::Kind::file && request.overrides.empty()) {
    remember_project(store, request.project, request);
  } else {
    remember_nearest_project(host, store);
  }
}

void remember_nearest_project(const Host& host, const Store& store) {
  try {
    const auto file = find_pin(host);
    if (const auto pin = file ? read_pin(*file) : std::nullopt) {
      remember_project(store, file->parent_path(), pin->request);
    }
  } catch (const Error&) {
    return;
  }
}

} // namespace cudaenv
