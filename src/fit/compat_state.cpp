#include "fit/compat_state.hpp"

#include "catalog/kinds.hpp"
#include "fit/compat.hpp"
#include "registry/config.hpp"
#include "select/request.hpp"

namespace cudaenv {
namespace {

using Place = CompatLimit::Place;

Spec off() {
  return {.kind = Spec::Kind::none, .text = "off"};
}

/// The pin or the default, without the shell's choices. One that cannot be read sets nothing.
Request request_of_files(Host host, const Store& store) try {
  for (const std::string& name : choice_variables()) {
    host.environment.set(name, std::nullopt);
  }
  return current_request(host, store).request;
} catch (const Error&) {
  return {};
}

/// A request does not say where each of its values came from, and the shell and the pin may both have it.
void add_limit(std::vector<CompatLimit>& limits, CompatLimit limit, const std::string& variable,
               const std::string& file) {
  const auto add = [&](Place place, const std::string& where) {
    limit.place = place;
    limit.where = where;
    limits.push_back(limit);
  };
  if (!variable.empty()) {
    add(Place::variable, variable);
  }
  if (!file.empty()) {
    add(Place::pin, file);
  }
  if (variable.empty() && file.empty()) {
    add(Place::command_line, "");
  }
}

bool is_same(const std::optional<Spec>& one, const Spec& other) {
  return one && one->kind == other.kind && (one->kind == Spec::Kind::none || one->text == other.text);
}

std::vector<CompatLimit> read_limits(const Host& host, const Store& store, const Request& request) {
  std::vector<CompatLimit> limits;
  if (const Spec* spec = request.components.get(compat_kind());
      spec != nullptr && spec->kind != Spec::Kind::latest) {
    const std::string variable = compat_kind()->choice_variable();
    const Request pin = request_of_files(host, store);
    const Spec* pinned = pin.components.get(compat_kind());
    add_limit(limits, {.key = "compat", .value = *spec},
              is_same(Spec::parse(host.environment.get(variable), "compat"), *spec) ? variable : "",
              pinned != nullptr && is_same(*pinned, *spec) ? pin.origin.name : "");
  }
  if (request.libs == Libs::off) {
    const Request pin = request_of_files(host, store);
    add_limit(limits, {.key = "libs", .value = off()},
              parse_libs(host.environment.get(k_libs_variable)) == Libs::off ? k_libs_variable : "",
              pin.libs == Libs::off ? pin.origin.name : "");
  }
  const Config config = read_config(host, store);
  const std::string file = store.root / "config.toml";
  if (!config.compat || config.unreadable.contains("compat")) {
    limits.push_back({Place::config, file, "compat", off()});
  }
  if (!request.libs && config.libs == Libs::off) {
    limits.push_back({Place::config, file, "libs", off()});
  }
  return limits;
}

} // namespace

CompatState read_compat_state(const Host& host, const Store& store, const Components& registered,
                              const Request& request, const std::vector<Gpu>& seen) {
  CompatState state{.driver = driver_from_files(host), .limits = read_limits(host, store, request)};
  if (const Driver named{.gpus = seen}; const Gpu* refused = gpu_without_compat(named)) {
    state.driver.gpus.push_back(*refused);
  }
  for (FoundCompat& found : available_compats(registered)) {
    state.installed.push_back({std::move(found.component.name), std::move(found.library)});
  }
  return state;
}

CompatState read_compat_state(const Host& host, const Store& store, const Components& registered,
                              const Selection& selection, const std::vector<Gpu>& seen) {
  CompatState state = read_compat_state(host, store, registered, selection.request, seen);
  state.selected = spec_for_install(selection);
  return state;
}

Spec spec_for_install(const Selection& selection) {
  return selection.is_wheels ? Spec::named(k_wheels) : Spec::of(selection.toolkit.version.series());
}

Request request_for_any_toolkit(const Host& host, const Store& store, const ByKind<Spec>& with) {
  return current_request(host, store, {Spec::latest(), with}).request;
}

std::optional<FoundCompat> compat_holding(const Path& libcuda, const Version& kernel_driver,
                                          const Components& registered) {
  const Path folder = libcuda.parent_path();
  auto found = recognise_compat(folder);
  if (!found || found->library.driver == kernel_driver) {
    return std::nullopt;
  }
  const Components compats = of_kind(registered, compat_kind());
  if (const auto entry = std::ranges::find(compats, folder, &Component::root); entry != compats.end()) {
    found->component.name = entry->name;
    return found;
  }
  const bool is_newer = !kernel_driver.empty() && found->library.driver > kernel_driver;
  return is_newer || contains_text(folder.filename().native(), "compat") ? found : std::nullopt;
}

} // namespace cudaenv
