#include "cli/commands.hpp"
#include "cli/common/check.hpp"
#include "cli/common/choice.hpp"
#include "host/system_link.hpp"
#include "layout/recognise.hpp"
#include "registry/registration.hpp"
#include "select/resolve.hpp"
#include "util/json.hpp"
#include "util/process.hpp"
#include "util/terminal.hpp"
#include "util/write.hpp"
#include "view/tree.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

/// Homes are shared between hosts, and links are not.
Path previous_file(const Invocation& call) {
  return call.store.writable_root() / "previous-link" / host_name();
}

/// The link and the way back cannot change in one step, so the old target waits here while the link moves.
Path pending_file(const Invocation& call) {
  return previous_file(call).parent_path() / ('.' + host_name() + ".pending");
}

/// Makes that the way back if the link did move, in this run or in one that failed or was killed.
void finish_pending_move(const Invocation& call) {
  if (const auto left = read_link(pending_file(call)); left && left != system_link_target(call.host)) {
    write_link(previous_file(call), *left);
  }
  remove_file(pending_file(call));
}

Exit print_link(const Invocation& call) {
  const Path link = system_link(call.host);
  const auto target = is_present(link) ? system_link_target(call.host).value_or(link) : std::optional<Path>{};
  const auto toolkit = target ? recognise_toolkit(*target, call.host.sysroot) : std::nullopt;
  if (call.arguments.has("--json")) {
    print_json(
        {{"link", link}, {"target", target}, {"cuda", toolkit ? Json(toolkit->version.text()) : Json()}});
  } else if (target) {
    print_line(printable(
        fmt::format("{} ({})", toolkit ? toolkit->version.text() : "no toolkit", target->string())));
  } else {
    throw Error{fmt::format("there is no {}", link.string()), Hint{"'cudaenv link 12.4' makes it"}};
  }
  return Exit::done;
}

/// The request that leads to where the link pointed before.
Request previous_request(const Invocation& call) {
  const Path target = read_link(previous_file(call)).value_or(Path{});
  Strings names = view_names(target);
  for (const Toolkit& toolkit : scan(call.host, call.store, Saving::if_possible).visible.toolkits) {
    names = toolkit.root == target ? Strings{toolkit.name} : names;
  }
  if (names.empty()) {
    throw Error{
        target.empty()
            ? "cudaenv has not moved the link before"
            : fmt::format("the link pointed at {}, which is no longer a registered toolkit", target.string()),
        Hint{"give a version from 'cudaenv list'"}};
  }
  return {.cuda = Spec::require(names[0], "the previous link"),
          .cudnn = Spec::parse(names.size() > 1 ? names[1] : ""),
          .origin = "the previous link"};
}

/// What the machine would get: unless a cuDNN is named, a standard toolkit serves as it is.
Selection machine_selection(const Invocation& call) {
  const auto typed = [&] {
    const Overrides overrides = overrides_of(call.arguments);
    return Request{.cuda = *overrides.cuda, .cudnn = overrides.cudnn, .origin = "the command line"};
  };
  auto selection =
      resolve(call.host, call.store, call.arguments.value("SPEC") == "-" ? previous_request(call) : typed());
  if (!selection) {
    throw Error{"the link needs a toolkit, not 'system'", Hint{"give a version from 'cudaenv list'"},
                ErrorKind::usage};
  }
  if (const auto& cudnn = selection->cudnn; cudnn && cudnn->root != selection->toolkit.root &&
                                            selection->toolkit.parts.standard && !selection->request.cudnn) {
    say(fmt::format(
        "cuDNN {} lies outside the toolkit, so it is left out; '--cudnn {}' puts it behind the link",
        cudnn->version.text(), cudnn->version.series().text()));
    selection->cudnn.reset();
  }
  return std::move(*selection);
}

/// The loader's cache follows the link, so whoever can write behind it can put code into every user's
/// programs.
void check_ownership(const Invocation& call, const Selection& selection, const Path& target) {
  Paths folders{target, target / "lib64", target / "bin", selection.toolkit.root};
  std::ranges::transform(selection.toolkit.parts.libraries, std::back_inserter(folders), &Folder::path);
  if (selection.cudnn) {
    folders.push_back(selection.cudnn->library.parent_path());
  }
  for (const Path& folder : folders) {
    if (const auto open = writable_by_others(call.host, folder); open && !call.arguments.has("--force")) {
      throw Error{fmt::format("someone other than root can write {}, and every user's programs would load "
                              "code from behind the link",
                              open->string()),
                  Hint{"use 'cudaenv global' for yourself, or link as root with CUDAENV_ROOT=/opt/cudaenv, "
                       "or pass --force"}};
    }
  }
  for (const Path& folder : folders) {
    if (const auto closed = closed_to_others(call.host, folder)) {
      warn(fmt::format("other users cannot enter {}, so the link will not work for them", closed->string()));
      return;
    }
  }
}

void run_privileged(const Host& host, const std::vector<Strings>& commands) {
  Strings sudo;
  if (::geteuid() != 0 &&
      (host.sysroot == "/" || ::access(system_link(host).parent_path().c_str(), W_OK) != 0)) {
    sudo = is_terminal(Stream::messages) ? Strings{"sudo"} : Strings{"sudo", "-n"};
  }
  Environment environment = host.environment;
  environment.set("PATH", environment.find("PATH").value_or("/usr/bin:/bin") + ":/usr/sbin:/sbin");
  for (Strings command : commands) {
    command.insert(command.begin(), sudo.begin(), sudo.end());
    Strings words;
    std::ranges::transform(command, std::back_inserter(words), shell_word);
    say("running: " + join(words, " "));
    if (run({command, environment, false, false}).status != 0) {
      throw Error{fmt::format("that step failed; {} points at {}", system_link(host).string(),
                              system_link_target(host).value_or("nothing").string()),
                  Hint{"moving the link takes root's rights; 'cudaenv global' needs none"}};
    }
  }
}

Exit run_link(const Invocation& call) {
  require_at_most_one(call.arguments, {"SPEC", "--json"});
  if (!call.arguments.has("SPEC")) {
    if (call.arguments.has("--cudnn")) {
      throw Error{"--cudnn needs a SPEC", Hint{"give one, such as 12.4"}, ErrorKind::usage};
    }
    return print_link(call);
  }
  const FileLock lock = FileLock::acquire(previous_file(call).parent_path() / ".lock");
  finish_pending_move(call);
  const Selection selection = machine_selection(call);
  const bool as_it_is = selection.toolkit.parts.standard && !selection.request.cudnn;
  const Path target =
      as_it_is ? selection.toolkit.root : *real_path(prepare_tree(call.host, call.store, selection).root);
  const auto commands = relink_commands(call.host, target);
  check_ownership(call, selection, target);
  check_before_switch(call, selection);

  if (const auto old = system_link_target(call.host); old && *old != target) {
    write_link(pending_file(call), *old);
  }
  run_privileged(call.host, commands);
  finish_pending_move(call);
  say(fmt::format(
      "{} is now {}. nvidia-smi will not change: the CUDA version that it shows is the driver's ceiling",
      system_link(call.host).string(), describe(selection)));
  const Environment& environment = call.host.environment;
  if (const std::string own = environment.get("CUDAENV_PROMPT");
      !own.empty() && real_path(environment.get("CUDA_HOME")) != target) {
    say(fmt::format("this shell stays on its own selection, {}; 'cudaenv use system' follows the link", own));
  }
  return Exit::done;
}

} // namespace

Command link_command() {
  return {"link",
          "Point the machine's /usr/local/cuda at a toolkit; '-' goes back",
          {spec_parameter(),
           cudnn_option(),
           no_verify_option(),
           {"--force", "link even if verification fails, or if others than root can write the target"},
           json_option()},
          run_link};
}

} // namespace cudaenv
