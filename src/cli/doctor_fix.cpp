#include "cli/doctor_fix.hpp"

#include "cli/common/choice.hpp"
#include "diagnosis/plan.hpp"
#include "doctor/diagnose.hpp"
#include "doctor/report.hpp"
#include "hook/shells.hpp"
#include "ops/doctor_fix.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

using namespace doctor;

constexpr int k_most_rounds = 2;

/// A shell's own choices outrank a pin.
Environment without_choices(Environment environment) {
  for (const std::string& name : choice_variables()) {
    environment.set(name, std::nullopt);
  }
  return environment;
}

bool needs_other_selection(const Findings& findings) {
  return std::ranges::any_of(findings, [](const Finding& finding) {
    return finding.severity == Severity::error &&
           std::ranges::any_of(finding.fix.steps, is_one_of<step::Select>);
  });
}

/// What the whole project would show under that command line's selection.
Findings findings_under(Invocation call) {
  call.host.environment = chosen_launch(call).environment;
  return diagnose(take_snapshot(call.host, call.store, {}));
}

/// The summary of an error that the project has with that toolkit, and not with the one that is asked for
/// now.
std::optional<std::string> harm_of(const Invocation& call, const step::Select& select) {
  Invocation trial = call;
  trial.host.environment = with_choices(call.host.environment, {.cuda = Spec::of(select.cuda)});
  const Findings before = findings_under(call);
  for (const Finding& finding : findings_under(trial)) {
    if (finding.severity == Severity::error &&
        std::ranges::count(before, finding.summary, &Finding::summary) == 0) {
      return finding.summary;
    }
  }
  return std::nullopt;
}

} // namespace

Exit fix_and_report(const Invocation& call, const Target& target) {
  Invocation now = call; // with the environment that the user's shell will have
  Fix catching_up;
  std::vector<Fix> done;
  for (int round = 0;; ++round) {
    const SystemSnapshot snapshot = take_snapshot(now.host, now.store, target);
    const Findings findings = diagnose(snapshot);
    const Audience audience = audience_of(snapshot, typed_syntax(call.host));
    std::vector<Fix> plan = plan_of(findings);
    std::erase_if(plan, [&](const Fix& fix) { return contains(done, fix); });
    OwnSteps own = own_steps_of(plan, snapshot.selection);
    if (own.pin && snapshot.selection && !needs_other_selection(findings)) {
      own = {}; // a warning is no reason to change what someone chose
    }
    if (round == k_most_rounds || (!own.changes_something() && !own.switches)) {
      if (!catching_up.empty()) {
        print("A shell without the hook, and one with a choice of its own, follows after this:\n" +
              format_plan({catching_up}, audience, Stream::results) + '\n');
      } else if (!plan.empty() && round == 0) {
        say("cudaenv only installs and pins, and changes a selection only for an error, so these fixes are "
            "yours to run");
      }
      print(format_findings(findings, audience, Stream::results));
      print_line(format_count(findings, Stream::results));
      return has_error(findings) ? Exit::check_failed : Exit::done;
    }
    for (const Finding& finding : findings) {
      if (const OwnSteps its = own_steps_of({finding.fix}, snapshot.selection);
          finding.severity != Severity::note && (its.changes_something() || its.switches)) {
        say("fixing: " + finding.summary);
      }
    }
    const bool has_consent = call.arguments.has("--yes");
    run_installs(now, own.installs, has_consent);
    append_all(done, plan);
    if (const auto harm = own.pin && snapshot.selection ? harm_of(now, *own.pin) : std::nullopt) {
      say(fmt::format("the selection stays, because with '{}' {}", join(arguments_of(*own.pin), " "), *harm));
      continue;
    }
    if (own.pin) {
      write_selection(now.host, *own.pin, has_consent);
    }
    if (own.pin && without_choices(now.host.environment) != now.host.environment) {
      now.host.environment = without_choices(now.host.environment);
      catching_up = {};
      for (const std::string& name :
           call.host.environment.differences(without_choices(call.host.environment))) {
        catching_up.steps.emplace_back(step::SetVariable{name, ""});
      }
      catching_up.steps.emplace_back(step::SwitchAgain{});
    }
    if (own.switches) {
      now.host.environment = chosen_launch(now).environment;
      catching_up = catching_up.empty() ? fix_by(step::SwitchAgain{}) : catching_up;
    }
  }
}

} // namespace cudaenv
