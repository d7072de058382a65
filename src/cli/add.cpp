#include "cli/commands.hpp"
#include "cli/common/entries.hpp"
#include "registry/registration.hpp"

namespace cudaenv {
namespace {

Exit run(const Invocation& call) {
  const Entries added =
      add_folder(call.host, call.store, *call.arguments.value("PATH"), call.arguments.value("--name"));
  if (call.arguments.has("--json")) {
    print_json(json_of(added));
  } else {
    say_entries("registered", added);
  }
  return Exit::done;
}

} // namespace

Command add_command() {
  return {"add",
          "Register the toolkit or components in a folder",
          {{"PATH",
            "its root, a conda or Python environment, or an HPC SDK",
            "",
            Offer::folders,
            {},
            Parameter::Count::required},
           {"--name", "the name to give it", "NAME"},
           json_option()},
          run};
}

} // namespace cudaenv
