#include "ops/install.hpp"

#include "catalog/getting.hpp"
#include "catalog/kinds.hpp"
#include "registry/damage.hpp"
#include "registry/installed.hpp"
#include "registry/registration.hpp"
#include "select/pairing.hpp"
#include "select/request.hpp"
#include "select/resolve.hpp"
#include "util/process.hpp"
#include "util/terminal.hpp"
#include "verify/gpus.hpp"
#include "verify/plan.hpp"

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

/// What a search does about a damaged entry. Until cudaenv's own folders are repaired, it may be one of
/// those.
enum class OnDamage { pass_over, fail };

/// What `find` gives, or nothing if that is not installed.
template <typename Find>
auto if_installed(OnDamage on_damage, const Find& find) -> decltype(find()) {
  try {
    return find();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::damaged ? on_damage == OnDamage::fail
                                           : error.kind() != ErrorKind::not_installed) {
      throw;
    }
    return std::nullopt;
  }
}

std::optional<Selection> find_selection(const Context& context, Request request,
                                        OnDamage on_damage = OnDamage::pass_over) {
  request.libs = Libs::toolkit; // no setting matters here
  return if_installed(on_damage, [&] { return resolve(context.host, context.store, request); });
}

std::optional<Toolkit> find_toolkit(const Context& context, const Spec& spec,
                                    OnDamage on_damage = OnDamage::pass_over) {
  const auto selection = find_selection(context, {spec, {{cudnn_kind(), *Spec::parse("none")}}}, on_damage);
  return selection ? std::optional{selection->toolkit} : std::nullopt;
}

/// The copy that the request names, for the toolkit that is here or else for the one that is to come.
std::optional<Component> find_component(const Context& context, const Request& request,
                                        const ComponentKind* kind, const std::optional<Toolkit>& toolkit,
                                        OnDamage on_damage) {
  const Registry registry = scan(context.host, context.store, Saving::if_possible).visible;
  Selection selection{.toolkit = toolkit.value_or(Toolkit{.version = request.cuda.version}),
                      .request = request};
  if (toolkit) {
    selection.bundled = bundled_components(*toolkit, kind, registry);
  }
  return if_installed(on_damage, [&] {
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
    // The folder may also hold what the user has copied into it.
    const ComponentKind* kind = find_kind(Path{folder.text()}.parent_path().native());
    if (kind == nullptr) {
      append_all(installed.toolkits, added.toolkits);
    }
    append_all(installed.components, of_kind(added.components, kind));
  }
  for (const Component& component : installed.components) {
    if (component.header.empty()) {
      warn(fmt::format("{} came without headers: programs can run with it, and cannot be built against it",
                       describe(component)));
    }
  }
  return installed;
}

/// Installs again whatever is damaged among cudaenv's own folders behind a spec, and adds it to `repaired`.
/// False if the installer failed.
bool repair(const Context& context, const InstallRequest& asked, const ComponentKind* kind,
            const Version& cuda, const std::optional<FoundCopy>& found, bool agreed, Entries& repaired) {
  const Spec& spec = kind != nullptr ? asked.request.components.at(kind) : asked.request.cuda;
  for (const OwnInstall& install :
       installs_behind(own_installs(context.store.root, kind), spec, cuda, found)) {
    auto order = repair_order(install.receipt, cuda, asked.source);
    if (!order || damage_of_install(install.folder, kind).empty()) {
      continue;
    }
    order->agreed = agreed;
    const auto installed = carry_out(context, *order);
    if (!installed) {
      say(fmt::format("{} stays damaged; 'cudaenv uninstall {}' deletes it", install.folder.string(),
                      install.folder.filename().string()));
      return false;
    }
    append_all(repaired.toolkits, installed->toolkits);
    append_all(repaired.components, installed->components);
  }
  return true;
}

/// Throws unless the copy that is to count as installed has its files. A null kind stands for a toolkit.
template <typename Entry>
void require_whole(const Context& context, const Entry& entry, const ComponentKind* kind) {
  const std::vector<OwnInstall> installs = own_installs(context.store.root, kind);
  const auto own = std::ranges::find(installs, entry.root, &OwnInstall::folder);
  const Strings damage = own != installs.end() ? damage_of_install(entry.root, kind) : damage_of(entry);
  if (damage.empty()) {
    return;
  }
  Hint cure{fmt::format("cudaenv did not install it: repair it, or run 'cudaenv remove {}' and install again",
                        entry.name)};
  if (own != installs.end()) {
    Strings files;
    std::ranges::transform(own->receipt.artifacts, std::back_inserter(files),
                           [](const Artifact& file) { return shell_word(file.name); });
    cure.text = fmt::format("it came from files of your own: run 'cudaenv install {}' where you have them, "
                            "or 'cudaenv uninstall {}'",
                            files.empty() ? "FILE" : join(files, " "), entry.name);
  }
  throw Error{fmt::format("{} in {} is damaged: {}", entry.name, entry.root.string(), first_few(damage)),
              cure};
}

template <typename Entry>
std::optional<FoundCopy> copy_of(const std::optional<Entry>& entry) {
  return entry ? std::optional{FoundCopy{entry->root, entry->version}} : std::nullopt;
}

/// cuDNN opens cuBLAS only when it runs, so nothing else would tell before then.
void warn_of_absent_blas(const Selection& selection) {
  if (const Strings absent = absent_blas(selection, own_files(selection)); !absent.empty()) {
    warn(fmt::format("{} cannot run without cuBLAS, and {} lacks {}; run '{}'",
                     describe(selection.components.at(cudnn_kind())), selection.toolkit.name,
                     join(absent, " and "), install_command_for_whole(selection.toolkit)));
  }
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
  warn_of_absent_blas(selection);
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
                     .with_cublas = needs_cublas(request),
                     .agreed = options.agreed};
  sweep_installs(context.store.root);
  Entries installed;
  std::optional<Toolkit> present = find_toolkit(context, request.cuda);
  // Where even a whole toolkit would not do, the installer is asked, and it looks at the files itself.
  if (toolkit_will_do(asked, {.compiler = true})) {
    if (!repair(context, asked, nullptr, {}, copy_of(present), options.agreed, installed)) {
      return false;
    }
    present = present && installed.empty() ? present : find_toolkit(context, request.cuda, OnDamage::fail);
  }
  if (present && toolkit_will_do(asked, *present)) {
    require_whole(context, *present, nullptr);
    order.present_cuda = present->version;
    if (!installed.has_name(present->name)) {
      say(fmt::format("CUDA {} is already installed in {}{}", present->version.text(), present->root.string(),
                      present->compiler ? "" : ", without nvcc"));
    }
  } else {
    present.reset();
    order.wanted.push_back(wanted_for(nullptr, request.cuda));
  }

  for (const auto& [kind, spec] : request.components) {
    if (spec.kind == Spec::Kind::none) {
      continue;
    }
    std::optional<Component> found;
    if (component_will_do(asked, kind, present.has_value())) {
      found = find_component(context, request, kind, present, OnDamage::pass_over);
      const Version& cuda = present ? present->version : request.cuda.version;
      if (!repair(context, asked, kind, cuda, copy_of(found), options.agreed, installed)) {
        return false;
      }
      found = found && installed.empty() ? found
                                         : find_component(context, request, kind, present, OnDamage::fail);
    }
    if (!found) {
      order.wanted.push_back(wanted_for(kind, spec));
    } else if (!installed.has_name(found->name)) {
      require_whole(context, *found, kind);
      say(fmt::format("{} is already installed in {}", describe(*found), found->root.string()));
    }
  }

  if (!order.wanted.empty()) {
    const auto added = carry_out(context, order);
    if (!added) {
      return false;
    }
    installed.toolkits.insert(installed.toolkits.begin(), added->toolkits.begin(), added->toolkits.end());
    append_all(installed.components, added->components);
  }
  if (!installed.empty()) {
    check_installed(context, installed, present, request, options.check);
  } else if (const auto selection = find_selection(context, request)) {
    warn_of_absent_blas(*selection);
  }
  return true;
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
