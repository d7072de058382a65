#include "cli/doctor_fix.hpp"

#include "cli/common/choice.hpp"
#include "diagnosis/plan.hpp"
#include "doctor/diagnose.hpp"
#include "doctor/report.hpp"
#include "hook/shells.hpp"
#include "ops/doctor_fix.hpp"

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
    const OwnSteps own = own_steps_of(plan, snapshot.selection);
    if (round == k_most_rounds || (!own.changes_something() && !own.switches)) {
      if (!catching_up.empty()) {
        print("A shell without the hook, and one with a choice of its own, follows after this:\n" +
              format_plan({catching_up}, audience, Stream::results) + '\n');
      } else if (!plan.empty() && round == 0) {
        say("none of these fixes is an install or a pin, so they are yours to run");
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
    carry_out(now, own, call.arguments.has("--yes"));
    append_all(done, plan);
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
