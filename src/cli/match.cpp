#include "catalog/match.hpp"
#include "catalog/cudnns.hpp"
#include "catalog/downloads.hpp"
#include "catalog/kinds.hpp"
#include "cli/commands.hpp"
#include "fit/compat_state.hpp"
#include "host/cards.hpp"
#include "host/jetson.hpp"
#include "python/frameworks.hpp"
#include "registry/projects.hpp"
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

Version capability_of(const std::string& text) {
  const auto capability = parse_gpu(text);
  if (!capability) {
    throw Error{
        fmt::format("'{}' is not a compute capability, or the name of one GPU that cudaenv knows", text),
        Hint{"write it as 8.6 or sm_86, or give the whole name, as in A100 or 'RTX 6000 Ada'"},
        ErrorKind::usage};
  }
  return *capability;
}

/// The libraries and settings are this home's, also for an assumed driver or GPU: a cluster's nodes share
/// them.
void add_compat(MatchQuestion& question, const Invocation& call, const Registry& registry,
                const Driver& own) {
  question.compat = read_compat_state(call.host, call.store, registry.components,
                                      request_for_any_toolkit(call.host, call.store), own.gpus);
  const auto gpu = call.arguments.value("--gpu");
  if (!gpu && !call.arguments.has("--driver")) {
    return;
  }
  Driver& assumed = question.compat.driver;
  assumed.version = call.arguments.has("--driver") ? question.driver : assumed.version;
  assumed.gpus = gpu ? std::vector{Gpu{.name = full_gpu_name(*gpu)}} : own.gpus;
  if (assumed.gpus.empty() || assumed.gpus.front().name.empty()) {
    question.gpu_brand_is_assumed = true;
    assumed.gpus = {gpu_allowing_compat()};
  }
}

MatchQuestion question_of(const Invocation& call, const Registry& registry) {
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
  add_compat(question, call, registry, own);
  if (gpu) {
    question.capabilities = {capability_of(*gpu)};
    return question;
  }
  for (const Gpu& found : gpus_or_cards(own, find_cards(call.host))) {
    if (!found.capability.empty() && !contains(question.capabilities, found.capability)) {
      question.capabilities.push_back(found.capability);
    }
  }
  return question;
}

Match answer_to(const Invocation& call, const MatchQuestion& question) {
  if (has_tegra_driver(call.host) && !call.arguments.has("--driver")) {
    return {.outcome = Match::Outcome::unknown,
            .reasons = {"this is a Jetson with JetPack 6 or earlier, which the tables of drivers and "
                        "frameworks do not cover",
                        "it runs the CUDA and cuDNN that came with its JetPack, and frameworks that were "
                        "built for those"}};
  }
  return find_match(question);
}

/// What this machine already has of a match.
struct Presence {
  bool cuda = false;
  bool cudnn = false;
  std::string alternative; ///< an installed toolkit that would serve too
};

Presence presence_of(const Registry& registry, const Match& match) {
  const auto is_here = [&](const Version& cuda) {
    return std::ranges::any_of(registry.toolkits, [&](const Toolkit& toolkit) {
      return toolkit.version.starts_with(cuda) && is_folder(toolkit.root);
    });
  };
  const auto serving = std::ranges::find_if(match.fitting, is_here);
  return {.cuda = is_here(match.cuda),
          .cudnn = match.cudnn_installed,
          .alternative = serving != match.fitting.end() && *serving != match.cuda ? serving->text() : ""};
}

/// A wheel's cuDNN is not ours to install or to pin.
std::optional<std::string> cudnn_to_select(const Match& match) {
  return match.needs_toolkit && !match.cudnn.empty() ? std::optional{match.cudnn.text()} : std::nullopt;
}

/// Where to get each part of the answer that is not here, and that `install` cannot download.
Strings downloads_by_hand(const Match& match, const Presence& here) {
  Strings parts;
  if (!here.cuda && !can_download_toolkit(match.cuda)) {
    parts.push_back(
        fmt::format("cudaenv cannot download CUDA {}: get its runfile from "
                    "https://developer.nvidia.com/cuda-toolkit-archive, and run 'cudaenv install FILE'",
                    match.cuda.text()));
  }
  if (cudnn_to_select(match) && !here.cudnn && !can_download_cudnn(match.cudnn, match.cuda)) {
    parts.push_back(
        fmt::format("cudaenv cannot download cuDNN {} for CUDA {}: get its archive from "
                    "https://developer.nvidia.com/rdp/cudnn-archive, and run 'cudaenv install FILE'",
                    match.cudnn.text(), match.cuda.text()));
  }
  return parts;
}

std::string next_command(const Match& match, const Presence& here, bool pinned) {
  if (!downloads_by_hand(match, here).empty()) {
    const bool toolkit_first = !here.cuda && can_download_toolkit(match.cuda);
    return "cudaenv install " + (toolkit_first ? match.cuda.text() + " --cudnn none" : "FILE");
  }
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
  const bool needs_selection = match.needs_toolkit || match.cure.in_use;
  print_line(fmt::format("\n{}: {}", needs_selection ? "Next" : "Only to build extensions",
                         styled(next, Style::bold)));
}

/// Whether a pin's cuDNN line can be met with that toolkit, as far as is known.
bool suits(const Spec& cudnn, const Version& cuda, const Components& installed) {
  if (const auto named = std::ranges::find(installed, cudnn.text, &Component::name);
      named != installed.end()) {
    return may_suit(*named, cuda);
  }
  const auto is_meant = [&](const CudnnBuild& build) {
    return build.version.starts_with(cudnn.version.series());
  };
  return cudnn.kind != Spec::Kind::version || std::ranges::any_of(cudnn_builds_for(cuda), is_meant);
}

void pin_match(const Path& file, const Match& match, const Components& cudnns) {
  Choices edit{Spec::of(match.cuda)};
  std::string remark;
  if (cudnn_to_select(match)) {
    edit.components[cudnn_kind()] = Spec::of(match.cudnn);
  } else {
    const Request after = parse_pin(edit_pin(read_file(file, k_pin_limit).value_or(""), edit), file).request;
    if (const Spec* kept = after.components.get(cudnn_kind());
        kept != nullptr && !suits(*kept, match.cuda, cudnns)) {
      edit.components[cudnn_kind()] = *Spec::parse("none");
      remark = fmt::format(", with 'cudnn none' in place of {}, which is not for CUDA {}", kept->shown(),
                           match.cuda.text());
    }
  }
  write_pin(file, edit);
  say("wrote " + file.string() + remark);
}

Exit run_match(const Invocation& call) {
  const Registry registry = scan(call.host, call.store, Saving::never).visible;
  MatchQuestion question = question_of(call, registry);
  question.cudnns = of_kind(registry.components, cudnn_kind());
  std::erase_if(question.cudnns, [](const Component& cudnn) { return !is_file(cudnn.library); });
  Match match = answer_to(call, question);
  const bool fits = match.outcome == Match::Outcome::fits;
  const bool is_unknown = match.outcome == Match::Outcome::unknown;
  const bool pins = fits && call.arguments.has("--pin");
  const Presence here = fits ? presence_of(registry, match) : Presence{};
  if (!here.alternative.empty()) {
    match.reasons.push_back(fmt::format("CUDA {} is installed, and would serve too", here.alternative));
  }
  if (fits) {
    append_all(match.reasons, downloads_by_hand(match, here));
  }
  if (pins) {
    pin_match(call.host.cwd / k_pin_name, match, question.cudnns);
    remember_project(call.store, call.host.cwd);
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
                {"estimate", match.is_estimate},
                {"pip", or_null(!match.pip_arguments.empty(), "pip " + match.pip_arguments)},
                {"compat", to_json(match.cure)},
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
                     {.name = "--gpu",
                      .help = "assume this GPU or compute capability, such as A100 or 8.6",
                      .value = "GPU"},
                     {.name = "--pin", .help = "write the answer to .cudaversion here"},
                     json_option()},
      .run = run_match};
}

} // namespace cudaenv
