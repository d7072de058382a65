#include "catalog/toolkits.hpp"
#include "cli/commands.hpp"
#include "cli/common/choice.hpp"
#include "cli/common/entries.hpp"
#include "host/system_link.hpp"
#include "layout/recognise.hpp"
#include "registry/registration.hpp"
#include "select/pairing.hpp"
#include "select/resolve.hpp"
#include "util/terminal.hpp"
#include "verify/gpus.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

constexpr const char* k_absent = "not on this host";

/// Scans first if that has never been done, or if a toolkit has changed under its entry.
Registry current_registry(const Invocation& call) {
  Registry registry = visible_registry(call.store);
  const auto changed = [&](const Toolkit& toolkit) {
    return is_folder(toolkit.root) && !recheck(call.host, toolkit);
  };
  if (registry.empty() || std::ranges::any_of(registry.toolkits, changed)) {
    registry = scan(call.host, call.store, Saving::if_possible).visible;
  }
  std::ranges::stable_sort(registry.toolkits, {}, &Toolkit::version);
  std::ranges::stable_sort(registry.cudnns, {}, &Cudnn::version);
  return registry;
}

/// The names of the selected entries. A pin that cannot be met is when the list is needed most.
Strings active_names(const Invocation& call) {
  try {
    const auto selection = chosen_selection(call);
    return selection ? Strings{selection->toolkit.name, selection->cudnn.value_or(Cudnn{}).name} : Strings{};
  } catch (const Error& error) {
    warn(error.what());
    return {};
  }
}

/// Both forms of the answer, built side by side.
struct Listing {
  std::vector<Row> rows;
  Json::Array objects;

  void add(const Strings& active, Json::Object object, bool available, Row cells) {
    const std::string name = object.front().second.text();
    const bool is_active = contains(active, name);
    object.insert(object.end(), {{"active", is_active}, {"available", available}});
    objects.emplace_back(std::move(object));
    cells.insert(cells.begin(), {(is_active ? "* " : "  ") + name, is_active   ? Style::good
                                                                   : available ? Style::plain
                                                                               : Style::dim});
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
    const auto toolkit = recheck(call.host, registered);
    const std::string status = toolkit ? run_status(toolkit->version, driver) : k_absent;
    const Strings missing = toolkit ? missing_parts(*toolkit) : Strings{};
    Json::Object object = json_of(toolkit.value_or(registered));
    object.insert(object.end(), {{"status", status}, {"missing", missing}});
    listing.add(active, object, toolkit.has_value(),
                {{registered.version.text()},
                 {registered.layout},
                 {status, status == "runs" || status == "unknown" ? Style::plain : Style::warning},
                 {registered.root.string() + (linked == registered.root ? " (the system link)" : "")}});
    if (!missing.empty()) {
      listing.rows.push_back({{""}, {"lacks " + join(missing, ", "), Style::dim}});
    }
  }
  return listing;
}

Listing list_cudnns(const Registry& registry, const Strings& active) {
  Listing listing{{heading({"  cuDNN", "VERSION", "FOR CUDA", "FOLDER"})}};
  for (const Cudnn& cudnn : registry.cudnns) {
    const bool available = is_available(cudnn);
    listing.add(active, json_of(cudnn), available,
                {{cudnn.version.text()},
                 {cudnn.cuda.empty() ? "unknown" : cudnn.cuda.text()},
                 {cudnn.root.string() + (available ? "" : fmt::format(" ({})", k_absent))}});
  }
  return listing;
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
  const Listing cudnns = list_cudnns(registry, active);
  if (call.arguments.has("--json")) {
    print_json({{"toolkits", toolkits.objects}, {"cudnn", cudnns.objects}});
    return Exit::done;
  }
  if (registry.toolkits.empty()) {
    say("no CUDA toolkit was found. 'cudaenv match' says which one fits, 'cudaenv install VERSION' gets it, "
        "and 'cudaenv add PATH' registers one that you have");
  } else {
    print(format_table(toolkits.rows));
  }
  if (!registry.cudnns.empty()) {
    print('\n' + format_table(cudnns.rows));
  }
  return Exit::done;
}

} // namespace

Command list_command() {
  return {"list",
          "Show the toolkits and cuDNNs, and whether this driver and GPU can run each",
          {{"--bare", "print only the toolkits' names"}, json_option()},
          run,
          "versions"};
}

} // namespace cudaenv
