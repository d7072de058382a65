#include "select/resolve.hpp"

#include "catalog/kinds.hpp"
#include "catalog/toolkits.hpp"
#include "layout/recognise.hpp"
#include "model/spec_mistakes.hpp"
#include "registry/config.hpp"
#include "registry/index.hpp"
#include "registry/registration.hpp"
#include "select/pairing.hpp"
#include "util/error.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

Error not_installed(const Host& host, const Entries& entries, const Request& request) {
  const Spec& spec = request.cuda;
  if (const auto ranked = rank_toolkits(entries, spec); !ranked.empty()) {
    return Error{fmt::format("CUDA {} (requested by {}) is registered at {}, but is not there on this host",
                             spec.shown(), describe(request.origin), ranked.front().root.string()),
                 Hint{fmt::format("run 'cudaenv install {}', or 'cudaenv add PATH' if it has moved",
                                  ranked.front().version.series().text())},
                 ErrorKind::not_installed};
  }
  Strings installed;
  for (const Toolkit& toolkit : rank_toolkits(entries, *Spec::parse("latest"))) {
    if (recheck(host, toolkit)) {
      installed.push_back(toolkit.name);
    }
  }
  return Error{
      fmt::format("CUDA {} is not installed (requested by {}); installed: {}", spec.shown(),
                  describe(request.origin), installed.empty() ? "none" : join(installed, ", ")),
      Hint{spec.kind == Spec::Kind::name
               ? "give a version such as 12.4, or a name from 'cudaenv list'"
               : missing_dot_hint(spec).value_or(fmt::format(
                     "run 'cudaenv install {}', or 'cudaenv add PATH' if you have it", spec.shown()))},
      ErrorKind::not_installed};
}

/// Of two toolkits that rank alike, a whole one goes before one that lacks a library. So installing a whole
/// one is a cure.
std::optional<Toolkit> best_on_disk(const Host& host, const std::vector<Toolkit>& ranked, const Spec& spec) {
  std::optional<Toolkit> best;
  for (const Toolkit& registered : ranked) {
    if (!best) {
      best = recheck(host, registered);
    } else if (best->name == spec.text || registered.version != best->version ||
               missing_parts(*best).empty()) {
      break;
    } else if (auto twin = recheck(host, registered); twin && missing_parts(*twin).empty()) {
      return twin;
    }
  }
  return best;
}

} // namespace

bool fits(const Toolkit& toolkit, const Spec& spec) {
  if (toolkit.name == spec.text || spec.kind == Spec::Kind::latest) {
    return true;
  }
  const Version& wanted = spec.version;
  if (spec.kind != Spec::Kind::version || toolkit.version.major() != wanted.major()) {
    return false;
  }
  if (toolkit.version.starts_with(wanted) || toolkit.build.starts_with(wanted)) {
    return true;
  }
  if (wanted.size() != 3 || toolkit.version.minor() != wanted.minor()) {
    return false;
  }
  // The third number may be nvcc's build, or one of the releases that share this runtime.
  const auto candidates = toolkit.version.size() == 3 ? std::vector{toolkit.version}
                                                      : releases_with_build("cudart", toolkit.build);
  return std::ranges::any_of(candidates, [&](const Version& release) {
    return release == wanted || contains(releases_with_build("nvcc", wanted), release);
  });
}

std::vector<Toolkit> rank_toolkits(const Entries& entries, const Spec& spec) {
  if (const auto named = std::ranges::find(entries.toolkits, spec.text, &Toolkit::name);
      named != entries.toolkits.end() && spec.kind == Spec::Kind::name) {
    return {*named};
  }
  std::vector<Toolkit> ranked;
  std::ranges::copy_if(entries.toolkits, std::back_inserter(ranked),
                       [&](const Toolkit& toolkit) { return fits(toolkit, spec); });
  std::ranges::stable_sort(ranked, std::greater{}, [&](const Toolkit& toolkit) {
    return std::tuple{toolkit.name == spec.text, toolkit.compiler, toolkit.version,
                      toolkit.layout != Layout::pip};
  });
  return ranked;
}

std::optional<Toolkit> recheck(const Host& host, const Toolkit& registered) {
  auto toolkit = recognise_toolkit(registered.root, host.sysroot);
  if (!toolkit || toolkit->version != registered.version) {
    return std::nullopt;
  }
  toolkit->name = registered.name;
  return toolkit;
}

Selection resolve_among(const Host& host, const Entries& entries, const Request& request) {
  auto toolkit = best_on_disk(host, rank_toolkits(entries, request.cuda), request.cuda);
  if (!toolkit) {
    throw not_installed(host, entries, request);
  }
  Selection selection{.toolkit = std::move(*toolkit), .request = request};
  for (const ComponentKind* kind : managed_kinds(request)) {
    append_all(selection.bundled, bundled_components(selection.toolkit, kind, entries));
    if (auto component = pair_component(selection, kind, entries)) {
      selection.components[kind] = std::move(*component);
    }
  }
  return selection;
}

std::optional<Selection> resolve(const Host& host, const Store& store, const Request& request) {
  if (request.cuda.kind == Spec::Kind::system) {
    return std::nullopt;
  }
  const Entries candidates =
      indexed_entries(store, [&](const Toolkit& toolkit) { return fits(toolkit, request.cuda); });
  Selection selection = [&] {
    try {
      return resolve_among(host, candidates, request);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::not_installed) {
        throw;
      }
      return resolve_among(host, scan(host, store, Saving::if_possible).visible, request);
    }
  }();
  selection.libs = request.libs ? *request.libs : read_config(host, store).libs;
  return selection;
}

Selection resolve_to_toolkit(const Host& host, const Store& store, const Request& request) {
  if (auto selection = resolve(host, store, request)) {
    return std::move(*selection);
  }
  const std::string reason = request.origin.kind == Origin::Kind::none
                                 ? ""
                                 : fmt::format(": {} leaves CUDA to the system", describe(request.origin));
  throw Error{
      "no toolkit is selected" + reason,
      Hint{
          "name one from 'cudaenv list', or select one with 'cudaenv use'; 'cudaenv match' says which fits"}};
}

} // namespace cudaenv
