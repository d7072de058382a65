#include "catalog/match.hpp"

#include "catalog/cudnns.hpp"
#include "catalog/families.hpp"
#include "catalog/toolkits.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

using Builds = std::vector<FrameworkBuild>;
using Libraries = FrameworkBuild::Libraries;

struct FrameworkNeed {
  std::string title;
  Builds builds; ///< any one will do
  Framework framework;

  bool brings_libraries() const { return builds.front().libraries == Libraries::own; }
};

/// A toolkit that serves, with the build of each framework that takes it.
struct Option {
  Version cuda;
  Version cudnn;
  Builds builds;
};

/// Every known major.minor, newest first.
std::vector<Version> toolkits() {
  std::vector<Version> versions;
  for (const Version& release : known_releases()) {
    if (versions.empty() || versions.front() != release.series()) {
      versions.insert(versions.begin(), release.series());
    }
  }
  return versions;
}

/// "CUDA 11.2 or a later 11.x with cuDNN 8.1"
std::string wants_of(const FrameworkBuild& build) {
  return "CUDA " + build.cuda.text() +
         (build.takes_later ? fmt::format(" or a later {}.x", build.cuda.major()) : "") +
         (build.cudnn.empty() ? "" : " with cuDNN " + build.cudnn.text());
}

std::string wants_of(const FrameworkNeed& need) {
  Strings wants;
  for (const FrameworkBuild& build : need.builds) {
    if (!contains(wants, wants_of(build))) {
      wants.push_back(wants_of(build));
    }
  }
  return fmt::format("{} {} {}", need.title, need.brings_libraries() ? "is built with" : "needs",
                     join(wants, ", or "));
}

GpuFit worst_fit(const Version& cuda, const MatchQuestion& question) {
  GpuFit worst = GpuFit::native;
  for (const Version& capability : question.capabilities) {
    worst = std::max(worst, gpu_fit(gpu_targets(cuda), capability));
  }
  return worst;
}

/// Why this machine cannot run the toolkit; empty if it can.
std::string why_unfit(const Version& cuda, const MatchQuestion& question) {
  const std::vector<Version> targets = gpu_targets(cuda);
  for (const Version& capability : question.capabilities) {
    const GpuFit fit = gpu_fit(targets, capability);
    if (fit == GpuFit::too_old || fit == GpuFit::by_ptx) {
      return fmt::format("CUDA {} is for compute capability {} to {}, and the GPU has {}", cuda.text(),
                         targets.front().text(), targets.back().text(), capability.text());
    }
  }
  if (driver_fit(cuda, question.driver) == DriverFit::too_old) {
    return fmt::format("CUDA {} needs driver {} or later, and the driver is {}", cuda.text(),
                       driver_need(cuda)->to_run.text(), question.driver.text());
  }
  return "";
}

std::optional<Version> gpu_below(const Version& floor, const MatchQuestion& question) {
  const auto low = std::ranges::min_element(question.capabilities);
  return low != question.capabilities.end() && *low < floor ? std::optional{*low} : std::nullopt;
}

/// The cuDNN for these builds on this toolkit: what they were tested with, else the newest.
std::optional<Version> choose_cudnn(const Version& cuda, const Builds& builds,
                                    const MatchQuestion& question) {
  std::vector<Version> serving;
  for (const CudnnBuild& cudnn : cudnn_builds_for(cuda)) {
    const auto takes = [&](const FrameworkBuild& build) { return build.takes_cudnn(cudnn.version); };
    const auto knows = [&](const Version& gpu) { return cudnn.version >= first_cudnn_for(gpu); };
    if (std::ranges::all_of(builds, takes) && std::ranges::all_of(question.capabilities, knows) &&
        !gpu_below(cudnn.min_capability, question)) {
      serving.push_back(cudnn.version.series());
    }
  }
  if (serving.empty()) {
    return std::nullopt;
  }
  const auto names_one = [](const FrameworkBuild& build) { return build.tested && build.cudnn.size() >= 2; };
  return std::ranges::any_of(builds, names_one) ? serving.front() : serving.back();
}

/// Why the machine cannot run this build on this toolkit; empty if it can.
std::string why_unfit(const FrameworkNeed& need, const FrameworkBuild& build, const Version& cuda,
                      const MatchQuestion& question) {
  if (const auto gpu = gpu_below(build.min_capability, question)) {
    return fmt::format("{} will ignore the GPU: it needs compute capability {}, and the GPU has {}",
                       need.title, build.min_capability.text(), gpu->text());
  }
  if (std::string reason = why_unfit(cuda, question); !reason.empty()) {
    return reason;
  }
  const bool fixed = build.libraries == Libraries::own && build.tested;
  const bool unserved =
      fixed ? gpu_below(cudnn_min_capability(build.cudnn, cuda).value_or(Version{}), question).has_value()
            : !choose_cudnn(cuda, {build}, question);
  if (!build.cudnn.empty() && unserved) {
    return fmt::format("cuDNN {} for CUDA {} does not support the GPU", build.cudnn.text(), cuda.text());
  }
  return "";
}

std::optional<Option> try_toolkit(const Version& cuda, const std::vector<FrameworkNeed>& needs,
                                  const MatchQuestion& question) {
  Option option{.cuda = cuda};
  for (const FrameworkNeed& need : needs) {
    const auto build = std::ranges::find_if(need.builds, [&](const FrameworkBuild& candidate) {
      return candidate.takes_cuda(cuda) && why_unfit(need, candidate, cuda, question).empty();
    });
    if (build == need.builds.end()) {
      return std::nullopt;
    }
    option.builds.push_back(*build);
  }
  if (needs.front().brings_libraries()) {
    option.cudnn = option.builds.front().cudnn;
  } else if (std::ranges::any_of(option.builds, [](const auto& build) { return !build.cudnn.empty(); })) {
    const auto cudnn = choose_cudnn(cuda, option.builds, question);
    if (!cudnn) {
      return std::nullopt;
    }
    option.cudnn = *cudnn;
  }
  return option;
}

/// The toolkits that serve all these needs, best first.
std::vector<Option> options_for(const std::vector<FrameworkNeed>& needs, const MatchQuestion& question) {
  std::vector<Option> options;
  for (const Version& cuda : toolkits()) {
    if (auto option = try_toolkit(cuda, needs, question)) {
      options.push_back(std::move(*option));
    }
  }
  const auto merit = [&](const Option& option) {
    const auto tested = [&](const FrameworkBuild& build) {
      return build.tested && build.cuda == option.cuda;
    };
    const bool in_full = driver_fit(option.cuda, question.driver) != DriverFit::no_jit;
    // Of the toolkits that the driver runs only in part, the oldest is nearest to it.
    return std::array{static_cast<int>(std::ranges::any_of(option.builds, tested)), static_cast<int>(in_full),
                      static_cast<int>(worst_fit(option.cuda, question) == GpuFit::native),
                      (option.cuda.major() * 100 + option.cuda.minor()) * (in_full ? 1 : -1)};
  };
  std::ranges::sort(options, [&](const Option& a, const Option& b) { return merit(a) > merit(b); });
  return options;
}

/// The title of its newest release that the machine can run; empty if there is none.
std::string newest_that_runs(Framework framework, const MatchQuestion& question) {
  for (const Version& version : last_releases(framework)) {
    const FrameworkRelease release{.framework = framework, .version = version};
    const FrameworkNeed need{title_of(release), builds_of(release), framework};
    if (!need.builds.empty() && !options_for({need}, question).empty()) {
      return need.title;
    }
  }
  return "";
}

/// What keeps each of its builds from this machine, and which release to take instead.
Strings reasons_against(const FrameworkNeed& need, const MatchQuestion& question) {
  Strings reasons{wants_of(need)};
  for (const FrameworkBuild& build : need.builds) {
    // The newest toolkit that it takes is the one to blame for a new GPU, and the oldest for all else.
    const std::vector<Version> all = toolkits();
    const auto newest =
        std::ranges::find_if(all, [&](const Version& cuda) { return build.takes_cuda(cuda); });
    const bool gpu_is_newer = newest != all.end() && worst_fit(build.cuda, question) == GpuFit::by_ptx;
    const std::string reason = why_unfit(need, build, gpu_is_newer ? *newest : build.cuda, question);
    if (!reason.empty() && !contains(reasons, reason)) {
      reasons.push_back(reason);
    }
  }
  if (const std::string now = newest_that_runs(need.framework, question); !now.empty()) {
    reasons.push_back(now + " is the newest release that is known to run here");
  } else if (const std::string later =
                 newest_that_runs(need.framework, {.capabilities = question.capabilities});
             !later.empty()) {
    reasons.push_back(later + " is the newest release for this GPU, and needs a newer driver");
  }
  return reasons;
}

void add_caveats(Match& match, const MatchQuestion& question) {
  const DriverFit fit = driver_fit(match.cuda, question.driver);
  const std::string in_full = driver_need(match.cuda)->in_full.text();
  if (fit == DriverFit::no_jit) {
    match.reasons.push_back(fmt::format("driver {} runs CUDA {}, but cannot compile its PTX: that takes {}",
                                        question.driver.text(), match.cuda.text(), in_full));
  } else if (fit == DriverFit::full) {
    match.reasons.push_back(fmt::format("driver {} supports CUDA up to {}", question.driver.text(),
                                        cuda_ceiling(question.driver)->text()));
  } else {
    match.reasons.push_back(
        fmt::format("no driver is known: CUDA {} is made for {} or later", match.cuda.text(), in_full));
  }
  for (const Version& gpu : question.capabilities) {
    const bool native = gpu_fit(gpu_targets(match.cuda), gpu) == GpuFit::native;
    match.reasons.push_back(fmt::format("CUDA {} {} compute capability {}", match.cuda.text(),
                                        native ? "compiles for" : "runs on, but cannot compile for,",
                                        gpu.text()));
  }
}

Match match_machine(const MatchQuestion& question) {
  const std::vector<Version> all = toolkits();
  const auto serving = [&](GpuFit least) {
    std::vector<Version> versions = all;
    std::erase_if(versions, [&](const Version& cuda) {
      const DriverFit fit = driver_fit(cuda, question.driver);
      return fit == DriverFit::too_old || fit == DriverFit::no_jit || worst_fit(cuda, question) > least;
    });
    return versions;
  };
  Match match{.fitting = serving(GpuFit::native)};
  if (match.fitting.empty()) {
    match.fitting = serving(GpuFit::binary);
  }
  if (match.fitting.empty()) {
    if (worst_fit(all.front(), question) == GpuFit::by_ptx) {
      return {.outcome = Match::Outcome::unknown,
              .reasons = {fmt::format("compute capability {} is unknown to this release of cudaenv",
                                      std::ranges::max(question.capabilities).text())}};
    }
    const Version newest =
        question.driver.empty() ? all.front() : cuda_ceiling(question.driver).value_or(all.back());
    return {.outcome = Match::Outcome::clash,
            .reasons = {question.driver.empty()
                            ? "no one CUDA supports every GPU"
                            : fmt::format("no CUDA suits both driver {} and the GPU", question.driver.text()),
                        why_unfit(newest, question)}};
  }
  match.cuda = match.fitting.front();
  match.cudnn = choose_cudnn(match.cuda, {}, question).value_or(Version{});
  match.reasons = {"no framework is named or installed, so this is the newest CUDA that is known to fit"};
  add_caveats(match, question);
  if (match.cuda != all.front()) {
    const Version next = *(std::ranges::find(all, match.cuda) - 1);
    if (worst_fit(next, question) == GpuFit::too_old) {
      match.reasons.push_back(why_unfit(next, question));
    }
  }
  if (!match.cudnn.empty()) {
    match.reasons.push_back(fmt::format("cuDNN {} is the newest for CUDA {}{}", match.cudnn.text(),
                                        match.cuda.text(),
                                        question.capabilities.empty() ? "" : " and this GPU"));
  }
  return match;
}

/// Says which build of a framework with libraries of its own suits the machine and, if one does, the toolkit.
std::string advise_on_wheels(const FrameworkNeed& need, const Version& toolkit,
                             const MatchQuestion& question) {
  const std::vector<Option> options = options_for({need}, question);
  const auto near =
      std::ranges::find_if(options, [&](const Option& option) { return option.cuda == toolkit; });
  const auto kin = std::ranges::find_if(
      options, [&](const Option& option) { return option.cuda.major() == toolkit.major(); });
  const Option& next_best = kin != options.end() ? *kin : options.front();
  const Option& option = near != options.end() ? *near : next_best;
  const std::string& name = option.builds.front().name;
  return fmt::format(
      "{}{} has its CUDA libraries in wheels, so it needs no toolkit, except CUDA {} to build extensions",
      need.title, name.empty() ? "" : fmt::format(" (its {} build)", name), option.cuda.text());
}

Match match_frameworks(const std::vector<FrameworkNeed>& needs, const MatchQuestion& question) {
  Match match;
  std::vector<FrameworkNeed> binding;
  for (const FrameworkNeed& need : needs) {
    if (options_for({need}, question).empty()) {
      return {.outcome = Match::Outcome::clash, .reasons = reasons_against(need, question)};
    }
    if (!need.brings_libraries()) {
      binding.push_back(need);
      match.reasons.push_back(wants_of(need));
    }
  }
  match.needs_toolkit = !binding.empty();
  std::vector<Option> options = options_for(binding.empty() ? needs : binding, question);
  if (options.empty() && binding.empty()) {
    options = options_for({needs.front()}, question);
  }
  if (options.empty()) {
    match.outcome = Match::Outcome::clash;
    match.reasons.emplace_back(
        "no one toolkit and cuDNN serve them all: give each a project and a pin of its own");
    return match;
  }
  match.cuda = options.front().cuda;
  match.cudnn = options.front().cudnn;
  for (const Option& option : options) {
    match.fitting.push_back(option.cuda);
  }
  for (const FrameworkNeed& need : needs) {
    if (need.brings_libraries()) {
      match.reasons.push_back(advise_on_wheels(need, match.cuda, question));
    } else if (need.builds.back().libraries == Libraries::extra) {
      match.reasons.push_back(need.title +
                              " can take its libraries from NVIDIA's wheels instead, through its pip "
                              "extra; it then needs no toolkit, except to build extensions");
    }
  }
  add_caveats(match, question);
  return match;
}

} // namespace

Match find_match(const MatchQuestion& question) {
  std::vector<FrameworkNeed> needs;
  for (const FrameworkRelease& release : question.frameworks) {
    FrameworkNeed need{title_of(release), builds_of(release), release.framework};
    if (need.builds.empty()) {
      return {.outcome = Match::Outcome::unknown,
              .reasons = {
                  fmt::format("{}{} is unknown to this release of cudaenv", need.title,
                              release.build.empty() || release.version.empty() ? "" : "+" + release.build)}};
    }
    if (!driver_need(need.builds.front().cuda)) {
      return {.outcome = Match::Outcome::unknown,
              .reasons = {wants_of(need), "that CUDA is unknown to this release of cudaenv"}};
    }
    needs.push_back(std::move(need));
  }
  return needs.empty() ? match_machine(question) : match_frameworks(needs, question);
}

} // namespace cudaenv
