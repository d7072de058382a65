#include "diagnosis/plan.hpp"

#include <fmt/format.h>

#include <map>

namespace cudaenv {
namespace {

using Toolkits = std::vector<Version>;
using Faults = std::vector<Finding*>;

template <typename... Steps>
bool is_one_of(const FixStep& step) {
  return (std::holds_alternative<Steps>(step) || ...);
}

bool is_installed(const PlanFacts& facts, const Version& cuda) {
  return std::ranges::any_of(facts.installed, [&](const Version& other) { return other.starts_with(cuda); });
}

Toolkits without(Toolkits toolkits, const Toolkits& others) {
  std::erase_if(toolkits, [&](const Version& cuda) { return contains(others, cuda); });
  return toolkits;
}

/// The toolkits that cure the finding, and cause no other.
Toolkits options_for(const Finding& finding, const PlanFacts& facts) {
  Toolkits options = without(finding.fix.toolkits, facts.harmful);
  std::erase_if(options, [&](const Version& cuda) {
    return !is_installed(facts, cuda) && contains(facts.unobtainable, cuda);
  });
  // A program that needs a toolkit which the driver cannot run has a finding for the driver too.
  Toolkits runnable = without(options, facts.unrunnable);
  return runnable.empty() && finding.severity == Severity::error ? options : runnable;
}

/// The one that serves the most findings, of which the first have their way.
Version choose_toolkit(const Faults& faults, const PlanFacts& facts) {
  Toolkits common;
  Version favourite;
  for (const Finding* fault : faults) {
    const Toolkits options = options_for(*fault, facts);
    if (common.empty() && !options.empty()) {
      common = options;
      favourite = fault->fix.toolkits.front();
    } else if (Toolkits both = without(common, without(common, options)); !both.empty()) {
      common = std::move(both);
    }
  }
  move_to_front(common, [&](const Version& cuda) { return cuda == favourite || is_installed(facts, cuda); });
  return common.empty() ? Version{} : common.front();
}

/// Why no toolkit that would cure the finding can be selected.
step::ByHand explain_no_toolkit(const Finding& finding, const Version& chosen, const PlanFacts& facts) {
  const Version& wanted = finding.fix.toolkits.front();
  const std::string needs = "this needs CUDA " + wanted.text();
  if (contains(facts.harmful, wanted) || (!chosen.empty() && !options_for(finding, facts).empty())) {
    return {needs + ", which does not suit what else runs here: give it a project and a pin of its own"};
  }
  if (contains(facts.unobtainable, wanted) && !is_installed(facts, wanted)) {
    return {needs + ": download its runfile from NVIDIA's archive, and give that file to "
                    "'cudaenv install'"};
  }
  return {needs + ", which this driver or GPU cannot run"};
}

/// One selection with all that the fixes ask of it.
step::Select merge_selections(const Faults& faults, const Version& chosen) {
  step::Select merged{.cuda = chosen};
  for (const Finding* fault : faults) {
    for (const FixStep& any : fault->fix.steps) {
      const auto* const select = std::get_if<step::Select>(&any);
      if (select == nullptr) {
        continue;
      }
      if (merged.cuda.empty() || select->cuda.series() == merged.cuda.series()) {
        merged.cuda = std::max(merged.cuda, select->cuda);
        merged.name = merged.name.empty() ? select->name : merged.name;
      }
      const bool is_same_cudnn = merged.cudnn.empty() || merged.cudnn.major() == select->cudnn.major();
      if (is_same_cudnn && select->cuda.major() == merged.cuda.major()) {
        merged.cudnn = std::max(merged.cudnn, select->cudnn);
      }
      merged.options.insert(select->options.begin(), select->options.end());
    }
  }
  return merged;
}

bool has_cudnn(const PlanFacts& facts, const step::Select& select) {
  return select.cudnn.empty() || std::ranges::any_of(facts.cudnns, [&](const Component& cudnn) {
           return cudnn.version.starts_with(select.cudnn) && may_suit(cudnn, select.cuda);
         });
}

/// Puts an install before a selection of what is not here.
void add_install(Fix& fix, const PlanFacts& facts) {
  const auto at = std::ranges::find_if(fix.steps, is_one_of<step::Select>);
  if (at == fix.steps.end()) {
    return;
  }
  const auto& select = std::get<step::Select>(*at);
  const bool installs_toolkit = std::any_of(fix.steps.begin(), at, is_one_of<step::Install>);
  if (!select.cuda.empty() &&
      !((installs_toolkit || is_installed(facts, select.cuda)) && has_cudnn(facts, select))) {
    fix.steps.insert(at, step::Install{arguments_of({.cuda = select.cuda, .cudnn = select.cudnn})});
  }
}

/// Returns the fix that selects, which is empty if no finding needs one.
Fix agree_on_toolkit(const Faults& faults, const PlanFacts& facts) {
  const Version chosen = choose_toolkit(faults, facts);
  for (Finding* fault : faults) {
    Fix& fix = fault->fix;
    if (!fix.mended_toolkit.empty()) {
      if (!chosen.empty() && fix.mended_toolkit != chosen) {
        fix = fix_by(step::Select{.cuda = chosen});
      }
    } else if (!fix.toolkits.empty() && !contains(options_for(*fault, facts), chosen)) {
      std::erase_if(fix.steps, is_one_of<step::Install, step::Select, step::SwitchAgain>);
      fix.steps.emplace_back(explain_no_toolkit(*fault, chosen, facts));
    } else if (!fix.toolkits.empty() && fix.toolkits.front() != chosen) {
      std::erase_if(fix.steps, is_one_of<step::Install>); // they were for another toolkit
    }
  }
  const step::Select merged = merge_selections(faults, chosen);
  if (merged == step::Select{}) {
    return {};
  }
  // `use` would drop the components of a pin that asks for this toolkit already.
  const bool is_requested = merged == step::Select{merged.cuda} && facts.requested.starts_with(merged.cuda);
  const bool only_switches = std::ranges::none_of(faults, [](const Finding* fault) {
    return std::ranges::any_of(fault->fix.steps, is_one_of<step::Select>);
  });
  const FixStep selecting = is_requested || only_switches ? FixStep{step::SwitchAgain{}} : FixStep{merged};
  for (Finding* fault : faults) {
    std::ranges::replace_if(fault->fix.steps, is_one_of<step::Select, step::SwitchAgain>, selecting);
  }
  return {{selecting}};
}

/// Packages follow their framework, so which build of them is right shows only once that has been replaced.
void put_framework_first(const Faults& faults) {
  constexpr std::array k_unfit{Cause::driver_too_old, Cause::driver_no_jit, Cause::gpu_too_old,
                               Cause::gpu_too_new};
  constexpr std::array k_following{Cause::package_for_other_cuda, Cause::package_for_other_framework,
                                   Cause::framework_toolkit_differs};
  const auto replacing = std::ranges::find_if(faults, [&](const Finding* fault) {
    return contains(k_unfit, fault->cause) &&
           std::ranges::any_of(fault->fix.steps, is_one_of<step::ChangePackages>);
  });
  for (Finding* fault : faults) {
    if (replacing != faults.end() && contains(k_following, fault->cause)) {
      fault->evidence.emplace_back(
          "the framework has to change first; doctor then says what suits the new one");
      fault->fix = (*replacing)->fix;
    }
  }
}

void agree_on_driver(const Faults& faults) {
  std::vector<step::InstallOnSystem*> installs;
  Version newest;
  for (Finding* fault : faults) {
    for (FixStep& any : fault->fix.steps) {
      auto* const install = std::get_if<step::InstallOnSystem>(&any);
      if (install != nullptr && install->what == step::InstallOnSystem::What::driver) {
        installs.push_back(install);
        newest = std::max(newest, Version::parse(install->detail).value_or(Version{}));
      }
    }
  }
  for (step::InstallOnSystem* install : installs) {
    install->detail = newest.text();
  }
}

/// Each step that gives a variable a whole value gets the value that all of them together lead to. That would
/// undo a selection or a prepended folder that came before it, so those follow it again.
void agree_on_variables(const Faults& faults, const Fix& selecting, Environment environment) {
  std::vector<step::PrependEntry> prepends;
  Strings settled;
  for (const Finding* fault : faults) {
    for (const FixStep& any : fault->fix.steps) {
      if (const auto* set = std::get_if<step::SetVariable>(&any);
          set != nullptr && !contains(settled, set->name)) {
        apply(*set, environment);
        settled.push_back(set->name);
      } else if (const auto* edit = std::get_if<step::ReplaceEntry>(&any)) {
        apply(*edit, environment);
      } else if (const auto* prepend = std::get_if<step::PrependEntry>(&any)) {
        prepends.push_back(*prepend);
      }
    }
  }
  for (Finding* fault : faults) {
    Strings lists;
    for (FixStep& any : fault->fix.steps) {
      if (auto* const set = std::get_if<step::SetVariable>(&any)) {
        set->value = environment.get(set->name);
      } else if (const auto* edit = std::get_if<step::ReplaceEntry>(&any)) {
        lists.push_back(edit->variable);
        any = step::SetVariable{lists.back(), environment.get(lists.back())};
      }
    }
    fault->fix.steps.erase(std::unique(fault->fix.steps.begin(), fault->fix.steps.end()),
                           fault->fix.steps.end());
    if (!lists.empty() &&
        std::ranges::none_of(fault->fix.steps, is_one_of<step::Select, step::SwitchAgain>)) {
      fault->fix = fault->fix + selecting;
    }
    std::ranges::copy_if(
        prepends, std::back_inserter(fault->fix.steps),
        [&](const step::PrependEntry& prepend) { return contains(lists, prepend.variable); });
  }
}

/// When a step is best taken.
enum class Phase { repair, variables, install, select, after_select, restart };

Phase phase_of(const FixStep& step) {
  if (is_one_of<step::SetVariable, step::ReplaceEntry>(step)) {
    return Phase::variables;
  }
  if (is_one_of<step::Install>(step)) {
    return Phase::install;
  }
  if (is_one_of<step::Select, step::SwitchAgain>(step)) {
    return Phase::select;
  }
  return is_one_of<step::PrependEntry>(step) ? Phase::after_select : Phase::repair;
}

bool restarts(const FixStep& step) {
  const auto* const install = std::get_if<step::InstallOnSystem>(&step);
  return step == FixStep{step::reboot()} ||
         (install != nullptr && install->what == step::InstallOnSystem::What::driver);
}

} // namespace

void make_fixes_agree(Findings& findings, const PlanFacts& facts) {
  Faults faults;
  for (Finding& finding : findings) {
    if (finding.severity != Severity::note) {
      faults.push_back(&finding);
    }
  }
  put_framework_first(faults);
  const Fix selecting = agree_on_toolkit(faults, facts);
  agree_on_driver(faults);
  agree_on_variables(faults, selecting, facts.environment);
  for (Finding& finding : findings) {
    add_install(finding.fix, facts);
  }
}

std::vector<Fix> plan_of(const Findings& findings) {
  std::map<Phase, std::vector<std::vector<FixStep>>> phases;
  const auto add = [&](Phase phase, const std::vector<FixStep>& steps) {
    if (!steps.empty() && !contains(phases[phase], steps)) {
      phases[phase].push_back(steps);
    }
  };
  for (const Finding& finding : findings) {
    if (finding.severity == Severity::note) {
      continue;
    }
    std::vector<FixStep> repair; // these depend on each other, so they stay together
    for (const FixStep& step : finding.fix.steps) {
      if (phase_of(step) == Phase::repair) {
        repair.push_back(step);
      } else {
        add(phase_of(step), {step});
      }
    }
    // A package is built with the toolkit that the plan selects.
    const bool follows_switch = !repair.empty() && phase_of(finding.fix.steps.front()) != Phase::repair;
    add(std::ranges::any_of(repair, restarts) ? Phase::restart
                                              : (follows_switch ? Phase::after_select : Phase::repair),
        repair);
  }
  std::vector<Fix> plan;
  for (const auto& [phase, groups] : phases) {
    for (const std::vector<FixStep>& steps : groups) {
      plan.push_back({steps});
    }
  }
  return plan;
}

} // namespace cudaenv
