#include "cli/commands.hpp"
#include "cli/common/entries.hpp"
#include "ops/removal.hpp"
#include "util/terminal.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

Exit run(const Invocation& call) {
  const Entries entries = remove_entries(call, *call.arguments.value("NAME"));
  if (call.arguments.has("--json")) {
    print_json(json_of(entries));
  } else {
    say(fmt::format("removed {} from the registry. No file of it was deleted; 'cudaenv add' brings it back",
                    join(entries.names(), entries.names().size() > 2 ? ", " : " and ")));
  }
  return Exit::done;
}

} // namespace

Command remove_command() {
  return {"remove",
          "Take a toolkit or component out of the registry and of later scans; its files stay",
          {{"NAME", "a name from 'list'", "", Offer::names, {}, Parameter::Count::required}, json_option()},
          run};
}

} // namespace cudaenv
