#include "ops/install.hpp"

#include "catalog/install_hints.hpp"
#include "catalog/kinds.hpp"
#include "catalog/toolkits.hpp"
#include "fit/compat.hpp"
#include "fit/compiler.hpp"
#include "fit/notes.hpp"
#include "ops/installer_call.hpp"
#include "registry/config.hpp"
#include "registry/damage.hpp"
#include "registry/install_lock.hpp"
#include "registry/installed.hpp"
#include "select/resolve.hpp"
#include "util/terminal.hpp"
#include "verify/plan.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

template <typename Entry>
std::optional<FoundCopy> copy_of(const std::optional<Entry>& entry) {
  return entry ? std::optional{FoundCopy{entry->root, entry->version}} : std::nullopt;
}

/// cuDNN opens cuBLAS only when it runs, so without this warning the user would learn of it only then.
void warn_of_absent_blas(const Selection& selection) {
  if (const Strings absent = absent_blas(selection, own_files(selection)); !absent.empty()) {
    warn(fmt::format("{} cannot run without cuBLAS, and {} lacks {}; run '{}'",
                     describe(selection.components.at(cudnn_kind())), selection.toolkit.name,
                     join(absent, " and "), install_command_for_whole(selection.toolkit)));
  }
}

void say_what_it_lacks(const Context& context, const Selection& selection) {
  warn_of_absent_blas(selection);
  say_fit(context.host, context.store, selection, fit_to_host(context.host, context.store, selection));
}

/// Installing selects nothing. This prints the command that does, unless the new files are selected already.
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
  if (const Spec* gcc = installed.request.components.get(gcc_kind()); gcc != nullptr && names_a_gcc(*gcc)) {
    words += ' ' + option_for(gcc_kind(), gcc->shown());
  }
  say(fmt::format("to select it: cudaenv use {}; or 'local' for this project, 'global' for your default",
                  words));
}

/// Verifies what was installed, with `present` as the toolkit if it brought none.
void check_installed(const Context& context, const Entries& installed, const std::optional<Toolkit>& present,
                     Request request, CheckOptions options) {
  request.cuda = Spec::named(installed.toolkits.empty() ? present->name : installed.toolkits.front().name);
  for (const Component& component : installed.components) {
    if (!component.kind->fits_host) { // the host chooses its own gcc and compat library
      request.components[component.kind] = Spec::named(component.name);
    }
  }
  const Selection selection = resolve_to_toolkit(context.host, context.store, request);
  say_what_it_lacks(context, selection);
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

/// Goes through a request: repairs what is damaged, and orders what is missing.
class Installation {
public:
  Installation(const Context& context, const InstallRequest& asked, InstallOptions options)
      : m_context{context}, m_asked{asked}, m_request{asked.request}, m_options{options},
        m_orders{context, {options.agreed, options.dry_run}} {
    m_order.profile = asked.profile.value_or(Profile::standard);
    m_order.with_cublas = needs_cublas(asked.request);
  }

  Downloads run() {
    add_toolkit();
    for (const auto& [kind, spec] : m_request.components) {
      if (spec.kind != Spec::Kind::none && kind->fits_host) {
        add_host_part(kind, spec);
      } else if (spec.kind != Spec::Kind::none) {
        add_component(kind, spec);
      }
    }
    if (!m_order.wanted.empty()) {
      m_order.sources = sources_to_ask(m_context, m_asked.source);
      m_orders.carry_out(m_order);
    }
    if (!m_orders.installed.empty()) {
      check_installed(m_context, m_orders.installed, m_present, m_request, m_options.check);
    } else if (const auto selection = find_selection(m_context, m_request); selection && !m_options.dry_run) {
      say_what_it_lacks(m_context, *selection);
    }
    return m_orders.downloads;
  }

private:
  void add_toolkit() {
    m_present = find_toolkit(m_context, m_request.cuda);
    // If no toolkit that is here could spare the download, nothing is repaired: the installer checks the
    // files.
    if (toolkit_spares_download(m_asked, {.compiler = true})) {
      const auto repaired = repair(nullptr, m_request.cuda, copy_of(m_present));
      if (repaired && m_options.dry_run) {
        m_order.present_cuda = *repaired;
        return;
      }
      if (repaired || !m_present) {
        m_present = find_toolkit(m_context, m_request.cuda, OnDamage::fail);
      }
    }
    if (!m_present || !toolkit_spares_download(m_asked, *m_present)) {
      m_present.reset();
      m_order.wanted.push_back(wanted_for(nullptr, m_request.cuda));
      return;
    }
    require_whole(m_context, *m_present);
    m_order.present_cuda = m_present->version;
    m_order.present_is_wheels = m_request.cuda.is_wheels();
    m_order.gcc_limit = gcc_limit(*m_present);
    if (!m_orders.installed.has_name(m_present->name)) {
      say(fmt::format("CUDA {} is already installed in {}{}", m_present->version.text(),
                      m_present->root.string(), m_present->compiler ? "" : ", without nvcc"));
    }
  }

  void add_component(const ComponentKind* kind, const Spec& spec) {
    std::optional<Component> found;
    if (component_spares_download(m_asked, kind, !m_order.present_cuda.empty())) {
      found = find_component(m_context, m_request, kind, m_present, OnDamage::pass_over);
      const auto repaired = repair(kind, spec, copy_of(found));
      if (repaired && m_options.dry_run) {
        return;
      }
      if (repaired || !found) {
        found = find_component(m_context, m_request, kind, m_present, OnDamage::fail);
      }
    }
    if (!found) {
      m_order.wanted.push_back(wanted_for(kind, spec));
    } else if (!m_orders.installed.has_name(found->name)) {
      require_whole(m_context, *found);
      say(fmt::format("{} is already installed in {}", describe(*found), found->root.string()));
    }
  }

  /// For a gcc or a compat library. The installer decides whether this host needs one, because the toolkit's
  /// version may be known only once a source has been asked.
  void add_host_part(const ComponentKind* kind, const Spec& spec) {
    const bool is_typed = m_asked.typed.components.contains(kind);
    if (kind == compat_kind() && !read_config(m_context.host, m_context.store).compat) {
      warn(fmt::format("config.toml has compat off, so a compat library is not {}",
                       is_typed ? "used" : "fetched"));
      if (!is_typed) {
        return;
      }
    }
    const auto limit = gcc_limit_so_far(m_order, m_request);
    const auto own = host_parts_meant_by(own_installs(m_context.store.root, kind), spec, cuda(), limit);
    if (m_orders.repair(own, cuda(), std::nullopt) && m_options.dry_run) {
      return;
    }
    for (const Component& copy : of_kind(visible_registry(m_context.store).components, kind)) {
      if (copy.name == spec.text && is_file(copy.library)) {
        say(fmt::format("{} is already installed in {}", describe(copy), copy.root.string()));
        return;
      }
    }
    m_order.wanted.push_back(wanted_for(kind, spec));
    m_order.wanted.back().is_from_pin = !is_typed;
    if (kind == compat_kind()) {
      m_order.wheels_cuda =
          cudas_to_run({}, find_python_environment(m_context.host, m_request.project)).front();
    }
  }

  /// Repairs the installs that the spec could mean. A null kind stands for the toolkit.
  std::optional<Version> repair(const ComponentKind* kind, const Spec& spec,
                                const std::optional<FoundCopy>& found) {
    const Version served = kind != nullptr ? cuda() : Version{};
    return m_orders.repair(installs_meant_by(own_installs(m_context.store.root, kind), spec, served, found),
                           served, m_asked.source);
  }

  const Version& cuda() const { return cuda_so_far(m_order, m_request); }

  const Context& m_context;
  const InstallRequest& m_asked;
  const Request& m_request;
  InstallOptions m_options;
  Orders m_orders;
  InstallOrder m_order; ///< for all that is missing
  std::optional<Toolkit> m_present;
};

} // namespace

Downloads install_request(const Context& context, const InstallRequest& asked, InstallOptions options) {
  if (!options.dry_run) {
    sweep_installs(context.store.root);
  }
  return Installation{context, asked, options}.run();
}

Downloads install_files(const Context& context, const Paths& files, InstallOptions options) {
  std::optional<Toolkit> toolkit = current_toolkit(context);
  Orders orders{context, {options.agreed, options.dry_run}};
  orders.carry_out({.files = files, .present_cuda = toolkit ? toolkit->version : Version{}});
  if (options.dry_run) {
    return orders.downloads;
  }
  if (orders.installed.toolkits.empty()) {
    // A component is tried with the toolkit in force if that suits, else with the best that does.
    const Component& component = orders.installed.components.front();
    if (!component.cuda.empty() && !(toolkit && may_suit(component, toolkit->version))) {
      toolkit = find_toolkit(context, Spec::of(component.cuda));
    }
    if (!toolkit) {
      say("it was not verified, because no toolkit here is known to fit it");
      return Downloads{};
    }
  }
  check_installed(context, orders.installed, toolkit, {}, options.check);
  return Downloads{};
}

} // namespace cudaenv
