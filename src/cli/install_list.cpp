#include "cli/install_list.hpp"

#include "catalog/kinds.hpp"
#include "catalog/toolkits.hpp"
#include "host/compiler.hpp"
#include "ops/install.hpp"
#include "ops/installer_call.hpp"
#include "protocol/json_values.hpp"
#include "registry/registration.hpp"
#include "util/terminal.hpp"
#include "verify/gpus.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

/// A line of `install --list`.
struct ListedRelease {
  const ComponentKind* kind = nullptr; ///< null for a toolkit
  Version version;
  Version cuda;
  std::string source;
  bool installed = false;
  RunStatus status = RunStatus::unknown;
  std::string own_status; ///< of a gcc or a compat library, which does not share the toolkit's

  std::string status_text() const { return own_status.empty() ? describe(status, cuda) : own_status; }
};
using ListedReleases = std::vector<ListedRelease>;

/// The first of the user's sources that has a list of releases.
SourceId source_to_list(const Invocation& call, std::optional<SourceId> named) {
  if (named == SourceId::conda) {
    throw Error{"--list does not go with --from conda",
                Hint{"ask conda itself, as in: micromamba search -c conda-forge cuda-version"},
                ErrorKind::usage};
  }
  std::vector<SourceId> sources = sources_to_ask(call, named);
  std::erase(sources, SourceId::conda);
  return sources.empty() ? SourceId::nvidia : sources.front();
}

InstallOrder order_for(const Invocation& call, Choices choices, SourceId source) {
  InstallOrder order{.action = InstallOrder::Action::list,
                     .for_newest_toolkit = choices.cuda.has_value(),
                     .sources = {source}};
  const Spec all = *Spec::parse("latest");
  order.wanted.push_back(wanted_for(nullptr, choices.cuda.value_or(all)));
  if (const auto toolkit = choices.cuda ? std::nullopt : current_toolkit(call)) {
    order.present_cuda = toolkit->version;
    order.gcc_limit = gcc_limit(*toolkit);
  }
  choices.components.emplace(cudnn_kind(), all);
  for (const auto& [kind, spec] : choices.components) {
    order.wanted.push_back(wanted_for(kind, spec));
  }
  return order;
}

bool is_here(const ListedRelease& release, const Registry& registry) {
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

Json::Object json_of(const ListedRelease& release) {
  return {{"version", release.version.text()},
          {"source", release.source},
          {"installed", release.installed},
          {"status", release.status_text()}};
}

void print_as_json(const ListedReleases& releases, const Version& cuda) {
  Json::Array toolkits;
  Json::Array cudnns;
  Json::Array components;
  for (const ListedRelease& release : releases) {
    Json::Object members = json_of(release);
    if (release.kind == nullptr) {
      toolkits.emplace_back(members);
      continue;
    }
    if (release.kind == cudnn_kind()) {
      cudnns.emplace_back(members);
    }
    members.insert(members.begin(), {"kind", release.kind->key});
    components.emplace_back(members);
  }
  print_json({{"toolkits", toolkits},
              {"cudnn", cudnns},
              {"cudnn_for", text_or_null(cuda)},
              {"components", components}});
}

/// The newest comes last, next to the prompt.
void print_releases(const ListedReleases& releases, const ComponentKind* kind, const Version& cuda) {
  std::vector<Row> rows;
  for (auto release = releases.rbegin(); release != releases.rend(); ++release) {
    if (release->kind == kind) {
      rows.push_back({{"  " + release->version.text()},
                      {release->source, Style::dim},
                      {release->installed ? "installed" : "", Style::good},
                      {release->status == RunStatus::unknown ? release->own_status : release->status_text(),
                       cannot_run(release->status) ? Style::warning : Style::plain}});
    }
  }
  print_line(
      styled(kind == nullptr ? "CUDA" : fmt::format("{} for CUDA {}", kind->title, cuda.series().text()),
             Style::bold));
  print(rows.empty() ? "  none\n" : format_table(rows));
}

} // namespace

Exit list_releases(const Invocation& call, const Choices& choices, std::optional<SourceId> source) {
  const InstallOrder order = order_for(call, choices, source_to_list(call, source));
  const Driver driver = known_driver(call.host, call.store);
  const auto answer = ask_installer(call, order, driver);
  if (!answer) {
    return Exit::error;
  }
  const Registry registry = scan(call.host, call.store, Saving::if_possible).visible;
  const Version cuda = version_of((*answer)["components_for"]);
  ListedReleases releases;
  for (const Json& listed : (*answer)["releases"].items()) {
    ListedRelease& release =
        releases.emplace_back(ListedRelease{find_kind(listed["kind"].text()), version_of(listed["version"])});
    release.cuda = release.kind == nullptr ? release.version : cuda;
    release.source = listed["source"].text();
    release.installed = is_here(release, registry);
    release.own_status = listed["status"].text();
    if (release.own_status.empty()) {
      release.status =
          listed["drops_gpu"].is_true() ? RunStatus::gpu_unsupported : run_status(release.cuda, driver);
    }
  }

  if (call.arguments.has("--json")) {
    print_as_json(releases, cuda);
    return Exit::done;
  }
  for (const Wanted& wanted : order.wanted) {
    if (wanted.kind == nullptr || !cuda.empty()) {
      print_releases(releases, wanted.kind, cuda);
    }
  }
  return Exit::done;
}

} // namespace cudaenv
