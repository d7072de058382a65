#include "fit/notes.hpp"

#include "catalog/getting.hpp"
#include "catalog/kinds.hpp"
#include "catalog/toolkits.hpp"
#include "util/terminal.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

std::string why_no_gcc(const Toolkit& toolkit, const CompilerFit& compiler) {
  const auto limit = gcc_limit(toolkit);
  const std::string nvcc = "nvcc " + toolkit.version.series().text();
  return compiler.usual && limit && compiler.usual->major > *limit
             ? fmt::format("{} takes gcc up to {}, and this host has only gcc {}", nvcc, *limit,
                           compiler.usual->major)
             : nvcc + " needs a g++, and this host has none";
}

} // namespace

std::optional<std::string> describe_fit(const HostFit& fit) {
  Strings parts;
  if (const auto& gcc = fit.compiler.substitute) {
    parts.push_back(fmt::format("gcc {} for nvcc ({})", gcc->major, gcc->gxx.string()));
  }
  if (fit.math_clash) {
    parts.push_back("a math header corrected for glibc " + fit.math_clash->glibc.text());
  }
  if (const auto& compat = fit.compat) {
    parts.push_back(fmt::format("the compat library of CUDA {} ({})", compat->library.cuda.text(),
                                compat->component.root.string()));
  }
  return parts.empty() ? std::nullopt : std::optional{"fitted: " + join(parts, ", ")};
}

std::optional<std::string> describe_lack(const Host& host, const Selection& selection, const HostFit& fit) {
  Strings causes;
  Request cure{.cuda = Spec::of(selection.toolkit.version.series())};
  if (fit.compiler.is_missing) {
    causes.push_back(why_no_gcc(selection.toolkit, fit.compiler));
    cure.components[gcc_kind()] = *Spec::parse("latest");
  }
  (void)host;
  return causes.empty()
             ? std::nullopt
             : std::optional{fmt::format("{}; run '{}'", join(causes, ", and "), install_command_for(cure))};
}

void say_fit(const Host& host, const Selection& selection, const HostFit& fit) {
  for (const auto& line : {describe_fit(fit), describe_lack(host, selection, fit)}) {
    if (line) {
      say(*line);
    }
  }
}

bool may_need_fit(const Host& host, const Store& store, const Selection& selection) {
  const auto is_asked_for = [](const auto& choice) {
    return choice.first->fits_host && choice.second.kind != Spec::Kind::none;
  };
  if (std::ranges::any_of(selection.request.components, is_asked_for) ||
      (selection.allows_compat && !of_kind(selection.host_parts, compat_kind()).empty())) {
    return true;
  }
  const HostFit here = fit_for_builds(host, store, selection);
  return here.changes_builds() || here.compiler.is_missing;
}

std::string note_on_export(std::string_view exported, const Toolkit& toolkit) {
  return fmt::format(
      "{} cannot decide what a host needs, so it has no fitted gcc, corrected header or compat "
      "library; 'cudaenv exec {} -- COMMAND' decides where it runs",
      exported, toolkit.version.series().text());
}

} // namespace cudaenv
