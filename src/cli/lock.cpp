#include "ops/lock.hpp"
#include "cli/commands.hpp"
#include "select/request.hpp"

namespace cudaenv {
namespace {

Exit run(const Invocation& call) {
  const auto pin = find_pin(call.host);
  if (!pin) {
    throw Error{"there is no pin here or in a folder above",
                Hint{"'cudaenv sync' or 'cudaenv local 12.4' writes one"}};
  }
  lock_project(call, *pin, Profile::standard, call.arguments.has("--upgrade"));
  return Exit::done;
}

} // namespace

Command lock_command() {
  return {.name = "lock",
          .summary = "Make the pin's versions exact, and record their files in .cudaversion.lock",
          .parameters = {{.name = "--upgrade",
                          .help = "first move each part to the newest release of its series"}},
          .run = run};
}

} // namespace cudaenv
