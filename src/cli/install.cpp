#include "cli/commands.hpp"
#include "cli/common/check.hpp"
#include "cli/installer.hpp"
#include "registry/installed.hpp"
#include "registry/registration.hpp"
#include "select/request.hpp"
#include "select/resolve.hpp"
#include "util/terminal.hpp"
#include "verify/gpus.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

constexpr std::string_view k_what = "SPEC|FILE";

/// The selection for the request that `make_request` gives. What has no bearing on an install does not stop
/// it.
std::optional<Selection> try_resolve(const Invocation& call, const std::function<Request()>& make_request) {
  try {
    return resolve(call.host, call.store, make_request());
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<Toolkit> toolkit_for(const Invocation& call, const std::function<Spec()>& make_spec) {
  const auto selection = try_resolve(call, [&] { return Request{make_spec()}; });
  return selection ? std::optional{selection->toolkit} : std::nullopt;
}

std::optional<Toolkit> current_toolkit(const Invocation& call) {
  return toolkit_for(call, [&] { return current_request(call.host, call.store).request.cuda; });
}

/// A word that could be a version is one, even beside a file of that name.
bool names_a_file(const std::string& word) {
  const auto spec = Spec::parse(word);
  return !spec || (spec->kind == Spec::Kind::name && is_file(word));
}

Path existing_file(const std::string& word) {
  if (is_folder(word)) {
    throw Error{fmt::format("{} is a folder", word), Hint{"register it where it is with 'cudaenv add PATH'"}};
  }
  if (!is_file(word) || ::access(word.c_str(), R_OK) != 0) {
    throw is_present(word) && !is_file(word) ? Error{fmt::format("{} is not a regular file", word)}
                                             : file_error("read", word);
  }
  return std::filesystem::absolute(word);
}

/// What to download for a spec. Empty for the newest.
Version version_wanted(const Spec& spec, std::string_view product) {
  if (spec.kind != Spec::Kind::version && spec.kind != Spec::Kind::latest) {
    throw Error{fmt::format("'{}' is not a version of {}, a file, or the name of one that is here", spec.text,
                            product),
                Hint{"'cudaenv install --list' shows the versions"}};
  }
  return spec.version;
}

std::optional<Spec> cudnn_asked(const Invocation& call) {
  const auto text = call.arguments.value("--cudnn");
  return text ? std::optional{Spec::require(*text, "--cudnn")} : std::nullopt;
}

/// Whether the spec, typed on the command line, asks for the newest of a series.
bool is_open_ended(const Spec& spec) {
  return spec.kind == Spec::Kind::latest || (spec.kind == Spec::Kind::version && spec.version.size() < 2);
}

Request request_of(const Invocation& call) {
  if (const auto word = call.arguments.value(k_what)) {
    return {.cuda = Spec::require(*word, "the command line"),
            .cudnn = cudnn_asked(call),
            .origin = "the command line"};
  }
  const Pin pin = current_request(call.host, call.store, {.cudnn = cudnn_asked(call)});
  std::ranges::for_each(pin.warnings, warn);
  if (pin.request.cuda.kind == Spec::Kind::system) {
    throw Error{"no .cudaversion or default here says which CUDA is meant",
                Hint{"name a version, as in 'cudaenv install 12.4'; 'cudaenv install --list' shows them"}};
  }
  return pin.request;
}

/// Registers the folders that the installer answers with. Nothing if it failed.
std::optional<Entries> install(const Invocation& call, InstallOrder order) {
  const Path& root = call.store.writable_root();
  if (const std::string why = why_unregistrable(real_path(root).value_or(root)); !why.empty()) {
    throw Error{fmt::format("cannot install into {}: {}", root.string(), why),
                Hint{"set CUDAENV_ROOT to a folder with a plain path"}};
  }
  order.agreed = call.arguments.has("--yes");
  const auto answer = ask_installer(call, std::move(order), known_driver(call.host, call.store));
  if (!answer) {
    return std::nullopt;
  }
  Entries installed;
  for (const Json& folder : answer->items()) {
    const Entries added = add_folder(call.host, call.store, call.store.root / folder.text(), std::nullopt);
    std::ranges::copy(added.toolkits, std::back_inserter(installed.toolkits));
    std::ranges::copy(added.cudnns, std::back_inserter(installed.cudnns));
  }
  return installed;
}

Spec named(const std::string& name) {
  return {.kind = Spec::Kind::name, .text = name};
}

/// Installing never selects, so it says how, unless what is in force leads to the new files already.
void say_how_to_select(const Invocation& call, const Selection& installed) {
  const auto current = try_resolve(call, [&] { return current_request(call.host, call.store).request; });
  if (!current || describe(*current) != describe(installed)) {
    say(fmt::format("to select it: cudaenv use {}{}; or 'local' for this project, 'global' for your default",
                    installed.toolkit.name,
                    installed.request.cudnn && installed.cudnn ? " --cudnn " + installed.cudnn->version.text()
                                                               : ""));
  }
}

/// Verifies what was installed, with `present` as the toolkit if it brought none.
void verify(const Invocation& call, const Entries& installed, const std::optional<Toolkit>& present,
            Request request) {
  request.cuda = named(installed.toolkits.empty() ? present->name : installed.toolkits.front().name);
  if (!installed.cudnns.empty()) {
    request.cudnn = named(installed.cudnns.front().name);
  }
  const Selection selection = *resolve(call.host, call.store, request);
  try {
    check_before_switch(call, selection);
  } catch (const Error& error) {
    if (error.status() != Exit::check_failed) {
      throw;
    }
    throw Error{fmt::format("{} is installed, but failed its check", describe(selection)),
                Hint{"cure the cause above and run 'cudaenv verify', or delete it with 'cudaenv uninstall'"},
                ErrorKind::check_failed};
  }
  say_how_to_select(call, selection);
}

/// The toolkit to try a cuDNN with: the one in force if it fits, else the best that does.
std::optional<Toolkit> partner_of(const Invocation& call, const Cudnn& cudnn,
                                  std::optional<Toolkit> current) {
  if (cudnn.cuda.empty() || (current && is_built_for(cudnn.cuda, current->version))) {
    return current;
  }
  return toolkit_for(call, [&] { return Spec::require(cudnn.cuda.text(), cudnn.name); });
}

Exit install_files(const Invocation& call) {
  for (const char* option : {"--cudnn", "--from", "--profile", "--list"}) {
    if (call.arguments.has(option)) {
      throw Error{fmt::format("{} does not go with a file", option), Hint{"leave it out"}, ErrorKind::usage};
    }
  }
  InstallOrder order;
  std::ranges::transform(call.arguments.values(k_what), std::back_inserter(order.files), existing_file);
  std::optional<Toolkit> toolkit = current_toolkit(call);
  order.present_cuda = toolkit ? toolkit->version : Version{};
  const auto installed = install(call, order);
  if (!installed) {
    return Exit::error;
  }
  if (installed->toolkits.empty()) {
    toolkit = partner_of(call, installed->cudnns.front(), toolkit);
    if (!toolkit) {
      say("it was not verified, because no toolkit here is known to fit it");
      return Exit::done;
    }
  }
  verify(call, *installed, toolkit, {});
  return Exit::done;
}

Exit install_versions(const Invocation& call) {
  const Arguments& arguments = call.arguments;
  const Request request = request_of(call);
  InstallOrder order{.from_conda = arguments.value("--from") == "conda",
                     .profile = *parse_profile(arguments.value("--profile").value_or("default"))};

  // Any toolkit here that meets the request will do, unless the command line asks for more than it shows.
  const bool typed = arguments.has(k_what);
  const bool particular =
      arguments.has("--profile") || (typed && (arguments.has("--from") || is_open_ended(request.cuda)));
  const auto found = toolkit_for(call, [&] { return request.cuda; });
  std::optional<Toolkit> present;
  if (found && (request.cuda.kind == Spec::Kind::name || (!particular && (found->compiler || !typed)))) {
    present = found;
    order.present_cuda = present->version;
    say(fmt::format("CUDA {} is already installed in {}{}", present->version.text(), present->root.string(),
                    present->compiler ? "" : ", without nvcc"));
  } else {
    order.cuda = version_wanted(request.cuda, "CUDA");
  }

  if (request.cudnn && request.cudnn->kind != Spec::Kind::none) {
    const bool wants_newest = arguments.has("--cudnn") && is_open_ended(*request.cudnn);
    if (const auto both =
            present && !wants_newest ? try_resolve(call, [&] { return Request{request}; }) : std::nullopt;
        both && both->cudnn) {
      say(fmt::format("cuDNN {} is already installed in {}", both->cudnn->version.text(),
                      both->cudnn->root.string()));
    } else {
      order.cudnn = version_wanted(*request.cudnn, "cuDNN");
    }
  }
  if (!order.cuda && !order.cudnn) {
    sweep_installs(call.store.root);
    return Exit::done;
  }
  const auto installed = install(call, order);
  if (!installed) {
    return Exit::error;
  }
  verify(call, *installed, present, request);
  return Exit::done;
}

Exit list(const Invocation& call) {
  require_at_most_one(call.arguments, {"--list", "--from", "--profile"});
  InstallOrder order{.list = true};
  if (const auto word = call.arguments.value(k_what)) {
    order.cuda = version_wanted(Spec::require(*word, "the command line"), "CUDA");
  } else if (const auto toolkit = current_toolkit(call)) {
    order.present_cuda = toolkit->version;
  }
  if (const auto cudnn = cudnn_asked(call)) {
    order.cudnn = version_wanted(*cudnn, "cuDNN");
  }
  return list_releases(call, order);
}

Exit run(const Invocation& call) {
  const Strings words = call.arguments.values(k_what);
  if (call.arguments.has("--json") && !call.arguments.has("--list")) {
    throw Error{"--json goes only with --list", Hint{"leave it out"}, ErrorKind::usage};
  }
  if (!words.empty() && std::ranges::all_of(words, names_a_file)) {
    return install_files(call);
  }
  if (words.size() > 1) {
    throw Error{fmt::format("{} are not all files", join(words, " and ")),
                Hint{"give one version, or the files of one cuDNN; a cuDNN's version goes after --cudnn"},
                ErrorKind::usage};
  }
  return call.arguments.has("--list") ? list(call) : install_versions(call);
}

} // namespace

Command install_command() {
  return {
      .name = "install",
      .summary = "Download a toolkit or a cuDNN; with no version, what the pin asks for",
      .parameters =
          {{.name = std::string{k_what},
            .help = "a version, a runfile, or the archives or packages of one cuDNN",
            .offer = Offer::files,
            .count = Parameter::Count::many},
           {.name = "--cudnn", .help = "the cuDNN to install for that toolkit", .value = "SPEC"},
           {.name = "--from", .help = "where to get it", .value = "SOURCE", .choices = {"nvidia", "conda"}},
           {.name = "--profile",
            .help = "how much of the toolkit",
            .value = "PROFILE",
            .choices = {"minimal", "default", "full"}},
           {.name = "--list", .help = "show what can be installed"},
           json_option(),
           yes_option(),
           {.name = "--no-verify", .help = "do not run the probe afterwards"}},
      .run = run};
}

} // namespace cudaenv
