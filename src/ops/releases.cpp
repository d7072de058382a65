#include "ops/releases.hpp"

#include "catalog/kinds.hpp"
#include "host/compiler.hpp"
#include "ops/install_decision.hpp"
#include "ops/install_search.hpp"
#include "ops/installer_call.hpp"
#include "protocol/json_values.hpp"
#include "registry/registration.hpp"
#include "util/error.hpp"
#include "verify/gpus.hpp"

namespace cudaenv {
namespace {

/// The first of the user's sources that has a list of releases.
SourceId source_to_list(const Context& context, std::optional<SourceId> named) {
  if (named == SourceId::conda) {
    throw Error{"--list does not go with --from conda",
                Hint{"ask conda itself, as in: micromamba search -c conda-forge cuda-version"},
                ErrorKind::usage};
  }
  std::vector<SourceId> sources = sources_to_ask(context, named);
  std::erase(sources, SourceId::conda);
  return sources.empty() ? SourceId::nvidia : sources.front();
}

InstallOrder listing_order(const Context& context, Choices choices, SourceId source) {
  InstallOrder order{.action = InstallOrder::Action::list,
                     .for_newest_toolkit = choices.cuda.has_value(),
                     .sources = {source}};
  const Spec all = *Spec::parse("latest");
  order.wanted.push_back(wanted_for(nullptr, choices.cuda.value_or(all)));
  if (const auto toolkit = choices.cuda ? std::nullopt : current_toolkit(context)) {
    order.present_cuda = toolkit->version;
    order.gcc_limit = gcc_limit(*toolkit);
  }
  choices.components.emplace(cudnn_kind(), all);
  for (const auto& [kind, spec] : choices.components) {
    order.wanted.push_back(wanted_for(kind, spec));
  }
  return order;
}

bool is_release_installed(const ListedRelease& release, const Registry& registry) {
  if (release.kind == nullptr) {
    return std::ranges::any_of(registry.toolkits, [&](const Toolkit& toolkit) {
      return toolkit.version == release.version && is_folder(toolkit.root);
    });
  }
  return std::ranges::any_of(of_kind(registry.components, release.kind), [&](const Component& component) {
    return component.version.starts_with(release.version) &&
           (release.kind->fits_host || is_built_for(component.cuda, release.cuda)) &&
           is_file(component.library);
  });
}

} // namespace

ReleaseList find_releases(const Context& context, const Choices& choices, std::optional<SourceId> source) {
  const InstallOrder order = listing_order(context, choices, source_to_list(context, source));
  const Driver driver = known_driver(context.host, context.store);
  const Json answer = ask_installer(context, order, driver);
  const Registry registry = scan(context.host, context.store, Saving::if_possible).visible;
  ReleaseList list{.cuda = version_of(answer["components_for"])};
  for (const Wanted& wanted : order.wanted) {
    if (wanted.kind == nullptr || !list.cuda.empty()) {
      list.kinds.push_back(wanted.kind);
    }
  }
  for (const Json& listed : answer["releases"].items()) {
    ListedRelease release{.kind = find_kind(listed["kind"].text()),
                          .version = version_of(listed["version"]),
                          .source = listed["source"].text(),
                          .own_status = listed["status"].text()};
    release.cuda = release.kind == nullptr ? release.version : list.cuda;
    release.installed = is_release_installed(release, registry);
    if (release.own_status.empty()) {
      release.status =
          listed["drops_gpu"].is_true() ? RunStatus::gpu_unsupported : run_status(release.cuda, driver);
    }
    list.releases.push_back(std::move(release));
  }
  return list;
}

} // namespace cudaenv
