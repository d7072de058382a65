#include "ops/sync.hpp"
#include "cli/commands.hpp"
#include "protocol/json_values.hpp"
#include "util/terminal.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

Exit run(const Invocation& call) try {
  const Arguments& arguments = call.arguments;
  require_at_most_one(arguments, {"--locked", "--update"});
  require_at_most_one(arguments, {"--locked", "--build"});
  const SyncResult result = sync_project(call, {.agreed = arguments.has("--yes"),
                                                .dry_run = arguments.has("--dry-run"),
                                                .locked = arguments.has("--locked"),
                                                .build = arguments.has("--build"),
                                                .update = arguments.has("--update"),
                                                .verify = !arguments.has("--no-verify")});
  if (arguments.has("--json")) {
    print_json({{"cuda", text_or_null(result.cuda)},
                {"cudnn", text_or_null(result.cudnn)},
                {"pin", result.pin},
                {"downloads", result.downloads},
                {"trust", text_or_null(result.trusted.native())},
                {"verdict", result.verdict ? Json(name_of(*result.verdict)) : Json{}},
                {"next", text_or_null(result.next_command)}});
  } else if (arguments.has("--dry-run") && result.pin) {
    say(fmt::format("this was a dry run, so nothing was changed; it would download {}, and the pin would be:",
                    result.downloads.empty() ? "nothing" : "the above"));
    for (const std::string& line : split(trim(*result.pin), '\n')) {
      print_line(printable(trim(line)));
    }
  }
  return result.verdict && is_bad(*result.verdict) ? Exit::check_failed : Exit::done;
} catch (const InstallerFailed&) {
  return Exit::error;
}

} // namespace

Command sync_command() {
  return {
      .name = "sync",
      .summary = "Give this project the CUDA that its files ask for: install it, pin it and verify it",
      .parameters = {yes_option(),
                     {.name = "--dry-run", .help = "show what would be done, and stop"},
                     {.name = "--locked", .help = "install exactly the files of .cudaversion.lock, or fail"},
                     {.name = "--build", .help = "get a compiler, even if the project shows no need for one"},
                     {.name = "--update",
                      .help = "write the pin and the lock again from the project's files"},
                     {.name = "--no-verify", .help = "do not run the probe afterwards"},
                     json_option()},
      .run = run};
}

} // namespace cudaenv
