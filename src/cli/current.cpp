#include "activate/activation.hpp"
#include "cli/commands.hpp"
#include "cli/common/choice.hpp"
#include "cli/common/entries.hpp"
#include "select/resolve.hpp"
#include "util/terminal.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

Exit run(const Invocation& call) {
  require_at_most_one(call.arguments, {"--bare", "--json"});
  const Request request = chosen_request(call);
  auto selection = resolve(call.host, call.store, request);
  if (selection) {
    selection = activate(call.host, call.store, *selection).selection; // a wheel's cuDNN may replace ours
  }
  if (call.arguments.has("--json")) {
    print_json({{"cuda", selection ? Json(json_of(selection->toolkit)) : Json()},
                {"cudnn", selection && selection->cudnn ? Json(json_of(*selection->cudnn)) : Json()},
                {"origin", request.origin}});
  } else if (call.arguments.has("--bare")) {
    print_line(selection ? selection->toolkit.name : "system");
  } else {
    print_line(printable(
        fmt::format("{} ({})", selection ? describe(*selection) : "system",
                    request.origin == "system" ? "nothing is selected" : "set by " + request.origin)));
    if (selection && !request.presets.empty()) {
      print_line("presets: " + join(request.presets, ", "));
    }
  }
  return Exit::done;
}

} // namespace

Command current_command() {
  return {"current",
          "Show the selection and what chose it",
          {{"--bare", "print only the toolkit's name"}, json_option()},
          run,
          "version"};
}

} // namespace cudaenv
