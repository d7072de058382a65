#include "catalog/kinds.hpp"
#include "catalog/toolkits.hpp"
#include "cli/commands.hpp"
#include "cli/common/choice.hpp"
#include "cli/common/entries.hpp"
#include "host/system_link.hpp"
#include "layout/condition.hpp"
#include "layout/recognise.hpp"
#include "registry/registration.hpp"
#include "util/terminal.hpp"
#include "verify/gpus.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

/// Why an entry cannot be selected.
template <typename Entry>
std::string trouble_of(const Checked<Entry>& checked) {
  if (checked.condition == Condition::damaged) {
    return "damaged: " + checked.cause;
  }
  return checked.condition == Condition::unreachable ? checked.cause : "not on this host";
}

/// Scans first if that has never been done, or if something has taken an entry's place.
Registry current_registry(const Invocation& call) {
  avoid_dead_mounts();
  Registry registry = visible_registry(call.store);
  const auto is_replaced = [&](const Toolkit& toolkit) {
    return !check_toolkit(toolkit, call.host.sysroot).successors.empty();
  };
  const auto has_successor = [](const Component& component) {
    return !check_component(component).successors.empty();
  };
  if (registry.empty() || std::ranges::any_of(registry.toolkits, is_replaced) ||
      std::ranges::any_of(registry.components, has_successor)) {
    registry = scan(call.host, call.store, Saving::if_possible).visible;
  }
  std::ranges::stable_sort(registry.toolkits, {}, &Toolkit::version);
  std::ranges::stable_sort(registry.components, {}, &Component::version);
  return registry;
}

/// The names of the selected entries. A pin that cannot be met is when the list is needed most.
Strings active_names(const Invocation& call) {
  try {
    const auto selection = chosen_selection(call);
    if (!selection) {
      return {};
    }
    Strings names{selection->toolkit.name};
    for (const auto& [kind, component] : selection->components) {
      names.push_back(component.name);
    }
    return names;
  } catch (const Error& error) {
    warn(error.what());
    return {};
  }
}

struct EntryState {
  bool active = false;
  bool available = false;
};

Json::Object with_state(Json::Object object, EntryState state) {
  object.insert(object.end(), {{"active", state.active}, {"available", state.available}});
  return object;
}

/// Both forms of the answer, built side by side.
struct Listing {
  std::vector<Row> rows;
  Json::Array objects;

  void add(const std::string& name, EntryState state, Json::Object object, Row cells) {
    objects.emplace_back(with_state(std::move(object), state));
    const Style inactive = state.available ? Style::plain : Style::dim;
    cells.insert(cells.begin(), {(state.active ? "* " : "  ") + name, state.active ? Style::good : inactive});
    rows.push_back(std::move(cells));
  }
};

Row heading(const Strings& titles) {
  Row row;
  std::ranges::for_each(titles, [&](const std::string& title) { row.push_back({title, Style::bold}); });
  return row;
}

Listing list_toolkits(const Invocation& call, const Registry& registry, const Strings& active) {
  const Driver driver = known_driver(call.host, call.store);
  const auto linked = system_link_target(call.host);
  Listing listing{{heading({"  CUDA", "VERSION", "LAYOUT", "ON THIS GPU", "FOLDER"})}};
  for (const Toolkit& registered : registry.toolkits) {
    const Checked<Toolkit> checked = check_toolkit(registered, call.host.sysroot);
    const auto toolkit = checked.condition == Condition::sound ? std::optional{checked.entry} : std::nullopt;
    const RunStatus runs = run_status(registered.version, driver);
    const bool is_plain = toolkit && (runs == RunStatus::runs || runs == RunStatus::unknown);
    const std::string status = toolkit ? describe(runs, toolkit->version) : trouble_of(checked);
    const Strings missing = toolkit ? missing_parts(*toolkit) : Strings{};
    Json::Object object = json_of(toolkit.value_or(registered));
    object.insert(object.end(), {{"status", status}, {"missing", missing}});
    listing.add(registered.name, {contains(active, registered.name), toolkit.has_value()}, object,
                {{registered.version.text()},
                 {std::string{name_of(registered.layout)}},
                 {status, is_plain ? Style::plain : Style::warning},
                 {registered.root.string() + (linked == registered.root ? " (the system link)" : "")}});
    if (!missing.empty()) {
      listing.rows.push_back({{""}, {"lacks " + join(missing, ", "), Style::dim}});
    }
  }
  return listing;
}

EntryState state_of(const Component& component, const Strings& active) {
  return {contains(active, component.name), is_available(component)};
}

Listing list_components(const Registry& registry, const ComponentKind* kind, const Strings& active) {
  Listing listing{{heading({"  " + kind->title, "VERSION", "FOR CUDA", "FOLDER"})}};
  for (const Component& component : of_kind(registry.components, kind)) {
    const EntryState state = state_of(component, active);
    listing.add(component.name, state, json_with_kind(component),
                {{component.version.text()},
                 {component.cuda.empty() ? "unknown" : component.cuda.text()},
                 {component.root.string() +
                  (state.available ? "" : fmt::format(" ({})", trouble_of(check_component(component))))}});
  }
  return listing;
}

void print_as_json(const Listing& toolkits, const Registry& registry, const Strings& active) {
  Json::Array cudnns;
  for (const Component& cudnn : of_kind(registry.components, cudnn_kind())) {
    cudnns.emplace_back(with_state(json_of(cudnn), state_of(cudnn, active)));
  }
  Json::Array components;
  for (const ComponentKind* kind : library_kinds()) {
    append_all(components, list_components(registry, kind, active).objects);
  }
  print_json({{"toolkits", toolkits.objects}, {"cudnn", cudnns}, {"components", components}});
}

Exit run(const Invocation& call) {
  require_at_most_one(call.arguments, {"--bare", "--json"});
  const Registry registry = current_registry(call);
  if (call.arguments.has("--bare")) {
    std::ranges::for_each(registry.toolkits, [](const Toolkit& toolkit) { print_line(toolkit.name); });
    return Exit::done;
  }
  const Strings active = active_names(call);
  const Listing toolkits = list_toolkits(call, registry, active);

  if (call.arguments.has("--json")) {
    print_as_json(toolkits, registry, active);
    return Exit::done;
  }
  if (registry.toolkits.empty()) {
    say("no CUDA toolkit was found. 'cudaenv match' says which one fits, 'cudaenv install VERSION' gets it, "
        "and 'cudaenv add PATH' registers one that you have");
  } else {
    print(format_table(toolkits.rows));
  }
  for (const ComponentKind* kind : library_kinds()) {
    if (const Listing listing = list_components(registry, kind, active); !listing.objects.empty()) {
      print('\n' + format_table(listing.rows));
    }
  }
  return Exit::done;
}

} // namespace

Command list_command() {
  return {"list",
          "Show the toolkits and components, and whether this driver and GPU can run each toolkit",
          {{"--bare", "print only the toolkits' names"}, json_option()},
          run,
          {"versions", "ls"}};
}

} // namespace cudaenv
