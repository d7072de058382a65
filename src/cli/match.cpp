#include "catalog/match.hpp"
#include "catalog/kinds.hpp"
#include "cli/commands.hpp"
#include "host/cards.hpp"
#include "python/frameworks.hpp"
#include "registry/registration.hpp"
#include "select/pin.hpp"
#include "util/json.hpp"
#include "util/terminal.hpp"
#include "verify/gpus.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

std::vector<FrameworkRelease> installed_frameworks(const Host& host) {
  std::vector<FrameworkRelease> releases;
  if (const auto python = active_python(host)) {
    for (const InstalledFramework& framework : find_frameworks(*python)) {
      if (framework.uses_cuda) {
        releases.push_back(framework.release);
      }
    }
  }
  return releases;
}

/// A name without a version stands for the installed release.
FrameworkRelease named_framework(const Host& host, const std::string& text) {
  FrameworkRelease release = parse_requirement(text);
  if (!release.version.empty() || (release.framework == Framework::cupy && !release.build.empty())) {
    return release;
  }
  for (const FrameworkRelease& installed : installed_frameworks(host)) {
    if (installed.framework == release.framework) {
      return installed;
    }
  }
  throw Error{
      fmt::format("'{}' has no version, and the active Python environment has no CUDA build of it", text),
      Hint{fmt::format("name one, as in {}==VERSION", name_of(release.framework))}, ErrorKind::usage};
}

Version parse_driver(const std::string& text) {
  const auto version = Version::parse(text);
  if (!version || version->major() < 100) {
    throw Error{fmt::format("'{}' is not a driver's version", text),
                Hint{"write its branch or its whole version, as in 550 or 550.54.14"}, ErrorKind::usage};
  }
  return *version;
}

Version parse_capability(const std::string& text) {
  const auto version =
      Version::parse(text_after(text, "sm_").value_or(text_after(text, "compute_").value_or(text)));
  if (!version || version->size() > 2 || version->major() == 0) {
    throw Error{fmt::format("'{}' is not a compute capability", text), Hint{"write it as 8.6 or sm_86"},
                ErrorKind::usage};
  }
  const bool is_packed = version->size() == 1 && version->major() >= 20;
  return is_packed ? Version{version->major() / 10, version->major() % 10}
                   : Version{version->major(), version->minor()};
}

MatchQuestion question_of(const Invocation& call) {
  MatchQuestion question;
  for (const std::string& text : call.arguments.values("FRAMEWORK")) {
    question.frameworks.push_back(named_framework(call.host, text));
  }
  if (question.frameworks.empty()) {
    question.frameworks = installed_frameworks(call.host);
  }
  const auto driver = call.arguments.value("--driver");
  const auto gpu = call.arguments.value("--gpu");
  const Driver own = driver && gpu ? Driver{} : known_driver(call.host, call.store);
  question.driver = driver ? parse_driver(*driver) : own.version;
  if (gpu) {
    question.capabilities = {parse_capability(*gpu)};
    return question;
  }
  for (const Gpu& found : gpus_or_cards(own, find_cards(call.host))) {
    if (!found.capability.empty() && !contains(question.capabilities, found.capability)) {
      question.capabilities.push_back(found.capability);
    }
  }
  return question;
}

/// What this machine already has of a match.
struct Presence {
  bool cuda = false;
  bool cudnn = false;
  std::string alternative; ///< an installed toolkit that would serve too
};

Presence presence_of(const Invocation& call, const Match& match) {
  const Registry registry = scan(call.host, call.store, Saving::never).visible;
  const auto is_here = [&](const Version& cuda) {
    return std::ranges::any_of(registry.toolkits, [&](const Toolkit& toolkit) {
      return toolkit.version.starts_with(cuda) && is_folder(toolkit.root);
    });
  };
  const auto serving = std::ranges::find_if(match.fitting, is_here);
  return {.cuda = is_here(match.cuda),
          .cudnn = !match.cudnn.empty() &&
                   std::ranges::any_of(of_kind(registry.components, cudnn_kind()),
                                       [&](const Component& cudnn) {
                                         return cudnn.version.starts_with(match.cudnn) &&
                                                is_file(cudnn.library) && may_suit(cudnn, match.cuda);
                                       }),
          .alternative = serving != match.fitting.end() && *serving != match.cuda ? serving->text() : ""};
}

/// A wheel's cuDNN is not ours to install or to pin.
std::optional<std::string> cudnn_to_select(const Match& match) {
  return match.needs_toolkit && !match.cudnn.empty() ? std::optional{match.cudnn.text()} : std::nullopt;
}

std::string next_command(const Match& match, const Presence& here, bool pinned) {
  const auto cudnn = cudnn_to_select(match);
  const std::string spec = match.cuda.text() + (cudnn ? " --cudnn " + *cudnn : "");
  if (!here.cuda || (cudnn && !here.cudnn)) {
    return pinned ? "cudaenv install" : "cudaenv install " + spec;
  }
  return pinned ? "cudaenv verify" : "cudaenv local " + spec;
}

void print_match(const Match& match, const Presence& here, const std::string& next) {
  const auto state = [](bool installed) {
    return installed ? Cell{"installed", Style::good} : Cell{"not installed", Style::warning};
  };
  std::vector<Row> rows{{{"CUDA"}, {match.cuda.text(), Style::bold}, state(here.cuda)}};
  if (!match.cudnn.empty()) {
    rows.push_back({{"cuDNN"},
                    {match.cudnn.text(), Style::bold},
                    match.needs_toolkit ? state(here.cudnn) : Cell{"comes in a wheel"}});
  }
  print(format_table(rows) + "\n");
  for (const std::string& reason : match.reasons) {
    print_line("- " + printable(reason));
  }
  print_line(fmt::format("\n{}: {}", match.needs_toolkit ? "Next" : "Only to build extensions",
                         styled(next, Style::bold)));
}

Exit run_match(const Invocation& call) {
  Match match = find_match(question_of(call));
  const bool fits = match.outcome == Match::Outcome::fits;
  const bool is_unknown = match.outcome == Match::Outcome::unknown;
  const bool pins = fits && call.arguments.has("--pin");
  const Presence here = fits ? presence_of(call, match) : Presence{};
  if (!here.alternative.empty()) {
    match.reasons.push_back(fmt::format("CUDA {} is installed, and would serve too", here.alternative));
  }
  if (pins) {
    Choices edit{Spec::of(match.cuda)};
    if (cudnn_to_select(match)) {
      edit.components[cudnn_kind()] = Spec::of(match.cudnn);
    }
    write_pin(call.host.cwd / k_pin_name, edit);
    say(fmt::format("wrote {}", (call.host.cwd / k_pin_name).string()));
  }
  if (call.arguments.has("--json")) {
    const auto or_null = [](bool known, const std::string& text) { return known ? Json{text} : Json{}; };
    constexpr std::array k_outcomes{"fits", "clash", "unknown"}; // in the order of Match::Outcome
    print_json({{"outcome", k_outcomes.at(static_cast<std::size_t>(match.outcome))},
                {"cuda", or_null(fits, match.cuda.text())},
                {"cudnn", or_null(!match.cudnn.empty(), match.cudnn.text())},
                {"reasons", match.reasons},
                {"needs_toolkit", match.needs_toolkit},
                {"cuda_installed", here.cuda},
                {"cudnn_installed", here.cudnn},
                {"next", or_null(fits, next_command(match, here, pins))}});
  } else if (fits) {
    print_match(match, here, next_command(match, here, pins));
  } else {
    print_line(styled(is_unknown ? "The answer is unknown." : "Nothing fits.", Style::bad));
    for (const std::string& reason : match.reasons) {
      print_line("- " + printable(reason));
    }
  }
  return fits ? Exit::done : Exit::error;
}

} // namespace

Command match_command() {
  return {
      .name = "match",
      .summary = "Find the CUDA and cuDNN that suit your frameworks, driver and GPU",
      .parameters = {{.name = "FRAMEWORK",
                      .help = "such as tensorflow==2.4.0; by default those of the active Python environment",
                      .count = Parameter::Count::many},
                     {.name = "--driver", .help = "assume this driver, such as 550", .value = "VERSION"},
                     {.name = "--gpu", .help = "assume this compute capability, such as 8.6", .value = "CC"},
                     {.name = "--pin", .help = "write the answer to .cudaversion here"},
                     json_option()},
      .run = run_match};
}

} // namespace cudaenv
