#include "ops/install.hpp"

#include "catalog/getting.hpp"
#include "registry/installed.hpp"
#include "registry/registration.hpp"
#include "select/pairing.hpp"
#include "select/request.hpp"
#include "select/resolve.hpp"
#include "util/process.hpp"
#include "util/terminal.hpp"
#include "verify/gpus.hpp"

#include <fmt/format.h>

#include <csignal>

namespace cudaenv {
namespace {

/// The installer notices that we are gone, and clears up after itself.
void on_interrupt(int signal) {
  print_message("\ncudaenv: interrupted; the same command resumes where this one stopped\n");
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// What `find` gives, or nothing if that is not installed.
template <typename Find>
auto if_installed(const Find& find) -> decltype(find()) {
  try {
    return find();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::not_installed) {
      throw;
    }
    return std::nullopt;
  }
}

std::optional<Selection> find_selection(const Context& context, const Request& request) {
  return if_installed([&] { return resolve(context.host, context.store, request); });
}

std::optional<Toolkit> find_toolkit(const Context& context, const Spec& spec) {
  const auto selection = find_selection(context, {spec});
  return selection ? std::optional{selection->toolkit} : std::nullopt;
}

/// The copy that the request names, for the toolkit that is here or else for the one that is to come.
std::optional<Component> find_component(const Context& context, const Request& request,
                                        const ComponentKind* kind, const std::optional<Toolkit>& toolkit) {
  const Registry registry = scan(context.host, context.store, Saving::if_possible).visible;
  Selection selection{.toolkit = toolkit.value_or(Toolkit{.version = request.cuda.version}),
                      .request = request};
  if (toolkit) {
    selection.bundled = bundled_components(*toolkit, kind, registry);
  }
  return if_installed([&] {
    pair_component(selection, kind, registry);
    const Component* copy = selection.components.get(kind);
    return copy != nullptr ? std::optional{*copy} : std::nullopt;
  });
}

Request request_in_force(const Context& context) {
  try {
    return current_request(context.host, context.store).request;
  } catch (const Error&) {
    return {};
  }
}

/// Registers the folders that the installer answers with. Nothing if it failed.
std::optional<Entries> carry_out(const Context& context, const InstallOrder& order) {
  const Path& root = context.store.writable_root();
  if (const auto why = why_unregistrable(real_path(root).value_or(root))) {
    throw Error{fmt::format("cannot install into {}: {}", root.string(), *why),
                Hint{"set CUDAENV_ROOT to a folder with a plain path"}};
  }
  const auto answer = ask_installer(context, order, known_driver(context.host, context.store));
  if (!answer) {
    return std::nullopt;
  }
  Entries installed;
  for (const Json& folder : answer->items()) {
    const Entries added = add_folder(context.host, context.store, root / folder.text(), std::nullopt);
    append_all(installed.toolkits, added.toolkits);
    append_all(installed.components, added.components);
  }
  for (const Component& component : installed.components) {
    if (component.header.empty()) {
      warn(fmt::format("{} came without headers: programs can run with it, and cannot be built against it",
                       describe(component)));
    }
  }
  return installed;
}

/// Installing never selects, so it says how, unless what is in force leads to the new files already.
void say_how_to_select(const Context& context, const Selection& installed) {
  if (const auto current = find_selection(context, request_in_force(context));
      current && describe(*current) == describe(installed)) {
    return;
  }
  std::string words = installed.toolkit.name;
  for (const auto& [kind, component] : installed.components) {
    if (installed.request.components.contains(kind)) {
      words += ' ' + option_for(kind, component.version.text());
    }
  }
  say(fmt::format("to select it: cudaenv use {}; or 'local' for this project, 'global' for your default",
                  words));
}

/// Verifies what was installed, with `present` as the toolkit if it brought none.
void check_installed(const Context& context, const Entries& installed, const std::optional<Toolkit>& present,
                     Request request, CheckOptions options) {
  request.cuda = Spec::named(installed.toolkits.empty() ? present->name : installed.toolkits.front().name);
  for (const Component& component : installed.components) {
    request.components[component.kind] = Spec::named(component.name);
  }
  const Selection selection = resolve_to_toolkit(context.host, context.store, request);
  try {
    check_before_switch(context, selection, options);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::check_failed) {
      throw;
    }
    throw Error{fmt::format("{} is installed, but failed its check", describe(selection)),
                Hint{"cure the cause above and run 'cudaenv verify', or delete it with 'cudaenv uninstall'"},
                ErrorKind::check_failed};
  }
  say_how_to_select(context, selection);
}

} // namespace

bool install_request(const Context& context, const InstallRequest& asked, InstallOptions options) {
  const Request& request = asked.request;
  InstallOrder order{.source = asked.source.value_or(SourceId::nvidia),
                     .profile = asked.profile.value_or(Profile::standard),
                     .agreed = options.agreed};
  std::optional<Toolkit> present = find_toolkit(context, request.cuda);
  if (present && toolkit_will_do(asked, *present)) {
    order.present_cuda = present->version;
    say(fmt::format("CUDA {} is already installed in {}{}", present->version.text(), present->root.string(),
                    present->compiler ? "" : ", without nvcc"));
  } else {
    present.reset();
    order.wanted.push_back(wanted_for(nullptr, request.cuda));
  }

  for (const auto& [kind, spec] : request.components) {
    if (spec.kind == Spec::Kind::none) {
      continue;
    }
    const bool may_be_here = component_will_do(asked, kind, present.has_value());
    if (const auto found = may_be_here ? find_component(context, request, kind, present) : std::nullopt) {
      say(fmt::format("{} is already installed in {}", describe(*found), found->root.string()));
    } else {
      order.wanted.push_back(wanted_for(kind, spec));
    }
  }

  if (order.wanted.empty()) {
    sweep_installs(context.store.root);
    return true;
  }
  const auto installed = carry_out(context, order);
  if (installed) {
    check_installed(context, *installed, present, request, options.check);
  }
  return installed.has_value();
}

bool install_files(const Context& context, const Paths& files, InstallOptions options) {
  std::optional<Toolkit> toolkit = current_toolkit(context);
  const auto installed = carry_out(
      context,
      {.files = files, .present_cuda = toolkit ? toolkit->version : Version{}, .agreed = options.agreed});
  if (!installed) {
    return false;
  }
  if (installed->toolkits.empty()) {
    // A component is tried with the toolkit in force if that suits, else with the best that does.
    const Component& component = installed->components.front();
    if (!component.cuda.empty() && !(toolkit && may_suit(component, toolkit->version))) {
      toolkit = find_toolkit(context, Spec::of(component.cuda));
    }
    if (!toolkit) {
      say("it was not verified, because no toolkit here is known to fit it");
      return true;
    }
  }
  check_installed(context, *installed, toolkit, {}, options.check);
  return true;
}

std::optional<Toolkit> current_toolkit(const Context& context) {
  return find_toolkit(context, request_in_force(context).cuda);
}

std::optional<Json> ask_installer(const Context& context, InstallOrder order, const Driver& driver) {
  order.driver = driver.version;
  for (const Gpu& gpu : driver.gpus) {
    order.capabilities.push_back(gpu.capability);
  }
  // A conda environment's libcurl or OpenSSL on this path could keep the installer from starting.
  Environment environment = context.host.environment;
  order.library_path = environment.find("LD_LIBRARY_PATH");
  environment.set("LD_LIBRARY_PATH", std::nullopt);

  Strings arguments{helper_path("cudaenv-install"), order.to_json().dump()};
  append_all(arguments, order.files);
  const auto previous = std::signal(SIGINT, on_interrupt);
  const Outcome outcome = run({.arguments = arguments, .environment = environment, .capture_errors = false});
  std::signal(SIGINT, previous);
  if (outcome.signal != 0) {
    throw Error{fmt::format("the installer was ended by signal {}", outcome.signal),
                Hint{"the same command resumes where this one stopped"}};
  }
  return outcome.status == 0 ? Json::parse(outcome.output) : std::nullopt;
}

} // namespace cudaenv
