#include "catalog/driver_cure.hpp"

#include "catalog/install_hints.hpp"
#include "catalog/kinds.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

using Outcome = DriverCure::Outcome;

bool admits(const CompatLimit& limit, const InstalledCompat& compat) {
  const Spec& spec = limit.value;
  return spec.kind != Spec::Kind::none &&
         (spec.text == compat.name ||
          (spec.kind == Spec::Kind::version && compat.library.cuda.starts_with(spec.version)));
}

/// The limits that keep this library out.
std::vector<CompatLimit> limits_against(const CompatState& state, const InstalledCompat& compat) {
  std::vector<CompatLimit> limits = state.limits;
  std::erase_if(limits, [&](const CompatLimit& limit) { return admits(limit, compat); });
  return limits;
}

std::string install_compat_command(const DriverCure& cure) {
  return install_command_with(install_arguments_for(cure));
}

bool serves(const CompatState& state, const InstalledCompat& compat, const Version& cuda) {
  return judge_compat(compat.library, cuda, state.driver) == CompatVerdict::serves;
}

/// The library that would run a CUDA best, if that is better than `now`. Among equals an installed one wins.
/// A result that has to be fetched has no name.
std::optional<InstalledCompat> better_compat(const CompatState& state, const Version& cuda, DriverFit now) {
  std::vector<InstalledCompat> candidates = state.installed;
  if (auto published = compat_to_fetch(cuda, state.driver)) {
    candidates.push_back({.library = std::move(*published)});
  }
  std::optional<InstalledCompat> best;
  for (InstalledCompat& candidate : candidates) {
    if (const DriverFit fit = driver_fit(cuda, candidate.library);
        fit < now && serves(state, candidate, cuda)) {
      now = fit;
      best = std::move(candidate);
    }
  }
  return best;
}

CompatVerdict obstacle_for(const Version& cuda, const Driver& driver) {
  if (gpu_without_compat(driver) != nullptr) {
    return CompatVerdict::gpu_refused;
  }
  const Driver with_allowed_gpu{.version = driver.version, .gpus = {gpu_allowing_compat()}};
  const auto library = compat_to_fetch(cuda, with_allowed_gpu);
  return library && judge_compat(*library, cuda, driver) == CompatVerdict::gpu_unknown
             ? CompatVerdict::gpu_unknown
             : CompatVerdict::other_branch;
}

std::string how_to_lift(const CompatLimit& limit) {
  switch (limit.place) {
  case CompatLimit::Place::command_line:
    return "leave out " + describe(limit);
  case CompatLimit::Place::variable:
    return fmt::format("run 'unset {}'", limit.where);
  case CompatLimit::Place::pin:
    return fmt::format("remove '{} {}' from {}", limit.key, limit.value.text, limit.where);
  case CompatLimit::Place::config:
    break;
  }
  // The user's file outranks a site's, so this works whichever of them says "off".
  return fmt::format("set {} = \"auto\" in {}", limit.key, limit.where);
}

std::string why_incurable(const DriverCure& cure) {
  if (cure.obstacle == CompatVerdict::gpu_refused) {
    return "NVIDIA allows no compat library on the " + gpu_without_compat(cure.driver)->name;
  }
  if (cure.obstacle == CompatVerdict::gpu_unknown) {
    return "no compat library is used, because " + describe(cure.obstacle, {}, cure.driver);
  }
  return fmt::format("no compat library for CUDA {} is known to run on driver {}", cure.cuda.text(),
                     cure.driver.version.major());
}

} // namespace

const InstalledCompat* compat_in_use(const CompatState& state, const Version& cuda) {
  const auto found = std::ranges::find_if(state.installed, [&](const InstalledCompat& compat) {
    return serves(state, compat, cuda) && limits_against(state, compat).empty();
  });
  return found != state.installed.end() ? &*found : nullptr;
}

DriverFit driver_fit(const Version& cuda, const CompatLibrary& library) {
  if (library.cuda >= cuda.series()) {
    return DriverFit::full;
  }
  return library.cuda.major() == cuda.major() ? DriverFit::no_jit : DriverFit::too_old;
}

std::string why_unused(const CompatState& state, const InstalledCompat& compat) {
  const Version& cuda = compat.library.cuda;
  if (const CompatVerdict verdict = judge_compat(compat.library, cuda, state.driver);
      verdict != CompatVerdict::serves) {
    return describe(verdict, compat.library, state.driver);
  }
  if (const auto limits = limits_against(state, compat); !limits.empty()) {
    return describe(limits.front()) + " keeps it out";
  }
  const InstalledCompat* chosen = compat_in_use(state, cuda);
  return chosen != nullptr && chosen->name != compat.name ? chosen->name + " goes before it" : "";
}

DriverCure find_driver_cure(const CompatState& state, const Version& cuda) {
  DriverCure cure{
      .cuda = cuda.series(), .fit = driver_fit(cuda, state.driver.version), .driver = state.driver};
  if (const InstalledCompat* compat = compat_in_use(state, cuda)) {
    cure.outcome = Outcome::in_use;
    cure.in_use = *compat;
    cure.fit = driver_fit(cuda, compat->library);
  }
  if (cure.fit == DriverFit::full || cure.fit == DriverFit::unknown) {
    return cure;
  }
  if (const auto better = better_compat(state, cuda, cure.fit)) {
    cure.outcome = Outcome::curable;
    cure.library = better->library;
    cure.must_fetch = better->name.empty();
    cure.fetched_with = state.selected.value_or(Spec::of(cure.cuda));
    cure.to_lift = limits_against(state, *better);
  } else {
    cure.outcome = Outcome::incurable;
    cure.obstacle = obstacle_for(cuda, state.driver);
  }
  return cure;
}

Strings install_arguments_for(const DriverCure& cure) {
  return install_arguments_for(Request{cure.fetched_with, {{compat_kind(), Spec::latest()}}});
}

std::string describe(const CompatLimit& limit) {
  switch (limit.place) {
  case CompatLimit::Place::command_line:
    return fmt::format(fmt::runtime(limit.key == "libs" ? "--{} {}" : "--with {}={}"), limit.key,
                       limit.value.text);
  case CompatLimit::Place::variable:
    return fmt::format("{}={}", limit.where, limit.value.text);
  case CompatLimit::Place::pin:
    return fmt::format("'{} {}' in {}", limit.key, limit.value.text, limit.where);
  case CompatLimit::Place::config:
    break;
  }
  return fmt::format("the setting '{}' in config.toml", limit.key);
}

std::string cure_steps(const DriverCure& cure) {
  Strings steps;
  std::ranges::transform(cure.to_lift, std::back_inserter(steps), how_to_lift);
  if (cure.must_fetch) {
    steps.push_back(fmt::format("run '{}'", install_compat_command(cure)));
  }
  return join(steps, " and ");
}

std::string describe(const DriverCure& cure) {
  switch (cure.outcome) {
  case Outcome::not_needed:
    return "";
  case Outcome::in_use:
    return fmt::format("the compat library {} runs CUDA {} on driver {}", cure.in_use->name, cure.cuda.text(),
                       cure.driver.version.text());
  case Outcome::curable:
    return fmt::format("a compat library would {} on this driver: {}",
                       cure.fit == DriverFit::no_jit ? fmt::format("compile CUDA {}'s PTX", cure.cuda.text())
                                                     : "run CUDA " + cure.cuda.text(),
                       cure_steps(cure));
  case Outcome::incurable:
    break;
  }
  return why_incurable(cure);
}

Json to_json(const DriverCure& cure) {
  if (cure.outcome == Outcome::not_needed) {
    return {};
  }
  constexpr std::array k_outcomes{"", "in_use", "curable", "incurable"}; // in the order of Outcome
  return Json::Object{{"outcome", k_outcomes.at(static_cast<std::size_t>(cure.outcome))},
                      {"name", cure.in_use ? Json{cure.in_use->name} : Json{}},
                      {"command", cure.must_fetch ? Json{install_compat_command(cure)} : Json{}},
                      {"detail", describe(cure)}};
}

} // namespace cudaenv
