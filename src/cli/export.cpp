#include "cli/common/choice.hpp"
#include "ops/exports.hpp"

#include "cli/commands.hpp"

namespace cudaenv {
namespace {

Exit run(const Invocation& call) {
  const Arguments& arguments = call.arguments;
  const std::string folder = arguments.value("DIR").value_or("");
  if (arguments.value("WHAT") == "jupyter") {
    if (arguments.has("--with")) {
      throw Error{"a kernel follows the pin of each notebook's folder, so it takes no --with",
                  Hint{"name the component in that pin, with 'cudaenv local'"}, ErrorKind::usage};
    }
    if (arguments.has("DIR")) {
      throw Error{"'export jupyter' takes no folder", Hint{"set JUPYTER_DATA_DIR to choose one"},
                  ErrorKind::usage};
    }
    export_jupyter(call, {arguments.value("--name").value_or("cudaenv"), arguments.value("--python")});
  } else if (folder.empty() || arguments.has("--python") || arguments.has("--name")) {
    throw Error{"'export modules' takes a folder, and nothing else but --with",
                Hint{"write: cudaenv export modules DIR"}, ErrorKind::usage};
  } else {
    export_modules(call, call.host.cwd / folder, components_of(arguments));
  }
  return Exit::done;
}

} // namespace

Command export_command() {
  return {"export",
          "Write modulefiles or a notebook kernel: export modules DIR, export jupyter",
          {{"WHAT", "what to write", "", Offer::nothing, {"modules", "jupyter"}, Parameter::Count::required},
           {"DIR", "for modules: the folder that goes on MODULEPATH", "", Offer::folders},
           with_option(),
           {"--python", "the kernel's Python; by default, the first on PATH", "EXE", Offer::files},
           {"--name", "the kernel's name; by default, cudaenv", "NAME"}},
          run};
}

} // namespace cudaenv
