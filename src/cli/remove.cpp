#include "cli/commands.hpp"
#include "cli/common/entries.hpp"
#include "host/system_link.hpp"
#include "registry/registration.hpp"
#include "util/terminal.hpp"
#include "view/tree.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

Exit run(const Invocation& call) {
  const Entries entries = entries_named(visible_registry(call.store), *call.arguments.value("NAME"));
  const Strings names = entries.names();
  const Strings linked = view_names(system_link_target(call.host).value_or(Path{}));
  if (std::ranges::find_first_of(names, linked) != names.end()) {
    throw Error{fmt::format("{} points at a view of it", system_link(call.host).string()),
                Hint{"move the link first, with 'cudaenv link'"}};
  }
  unregister(call.store, entries, Rescans::skip_it);
  for (const std::string& name : names) {
    remove_views(call.store, name);
  }
  if (call.arguments.has("--json")) {
    print_json(json_of(entries));
  } else {
    say(fmt::format("removed {} from the registry. No file of it was deleted; 'cudaenv add' brings it back",
                    join(names, " and ")));
  }
  return Exit::done;
}

} // namespace

Command remove_command() {
  return {"remove",
          "Take a toolkit or cuDNN out of the registry and of later scans; its files stay",
          {{"NAME", "a name from 'list'", "", Offer::names, {}, Parameter::Count::required}, json_option()},
          run};
}

} // namespace cudaenv
