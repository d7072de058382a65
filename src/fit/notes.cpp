#include "fit/notes.hpp"

#include "catalog/install_hints.hpp"
#include "catalog/kinds.hpp"
#include "catalog/toolkits.hpp"
#include "fit/compat_state.hpp"
#include "host/driver.hpp"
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

/// Nothing if all that has to run is supported in full. Then only the driver's version is read.
std::optional<DriverCure> cure_for_driver(const Host& host, const Store& store, const Selection& selection,
                                          const HostFit& fit) {
  const Version cuda = cudas_to_run(selection.toolkit, fit.python).front();
  const DriverFit now =
      fit.compat ? driver_fit(cuda, fit.compat->library) : driver_fit(cuda, kernel_driver_version(host));
  if (now == DriverFit::full || now == DriverFit::unknown) {
    return std::nullopt;
  }
  return find_driver_cure(read_compat_state(host, store, selection.host_parts, selection), cuda);
}

std::string why_driver_falls_short(const DriverCure& cure) {
  return fmt::format("{}CUDA {} needs a newer driver than {}",
                     cure.fit == DriverFit::too_old ? "" : "the PTX of ", cure.cuda.text(),
                     cure.driver.version.text());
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

std::optional<std::string> describe_lack(const Host& host, const Store& store, const Selection& selection,
                                         const HostFit& fit) {
  Strings causes;
  Request to_install{.cuda = spec_for_install(selection)};
  const auto lacks = [&](const ComponentKind* kind, std::string cause) {
    causes.push_back(std::move(cause));
    to_install.components[kind] = Spec::latest();
  };
  if (fit.compiler.is_missing) {
    lacks(gcc_kind(), why_no_gcc(selection.toolkit, fit.compiler));
  }
  Strings sentences;
  if (const auto cure = cure_for_driver(host, store, selection, fit)) {
    const bool is_curable = cure->outcome == DriverCure::Outcome::curable;
    if (is_curable && cure->to_lift.empty()) {
      lacks(compat_kind(), why_driver_falls_short(*cure));
    } else if (cure->fit == DriverFit::too_old) {
      // The loss of PTX alone is not mentioned here: the user chose it, or nothing can help it.
      sentences.push_back(fmt::format("{}, and {}{}", why_driver_falls_short(*cure), describe(*cure),
                                      is_curable ? "" : "; 'cudaenv match' names an older build that runs"));
    }
  }
  if (!causes.empty()) {
    const std::string command = install_command_for(to_install);
    sentences.push_back(fmt::format(
        "{}; {}", join(causes, ", and "),
        fit.compiler.is_missing ? how_to_get_gcc(host.environment, command, gcc_limit(selection.toolkit))
                                : fmt::format("run '{}'", command)));
  }
  return sentences.empty() ? std::nullopt : std::optional{join(sentences, ". Also, ")};
}

void say_fit(const Host& host, const Store& store, const Selection& selection, const HostFit& fit) {
  for (const auto& line : {describe_fit(fit), describe_lack(host, store, selection, fit)}) {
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
