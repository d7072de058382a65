#include "verify/verify.hpp"

#include "cli/commands.hpp"
#include "cli/common/choice.hpp"
#include "fit/compat_state.hpp"
#include "ops/slurm.hpp"
#include "registry/config.hpp"
#include "registry/registration.hpp"
#include "select/resolve.hpp"
#include "verify/present.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

struct Result {
  Selection selection;
  Verification verification;
};

Result examine(const Invocation& call, const Selection& selection) {
  const WaitNotice notice{selection};
  const auto probe = call.arguments.has("--all") ? verify_afresh : verify_with_wheels;
  return {selection, probe(call, selection, depth_of(call.arguments))};
}

Result examine_chosen(const Invocation& call) {
  try {
    return examine(call, required_selection(call));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::damaged) {
      throw;
    }
    const Spec spec = chosen_request(call).cuda;
    return {{{.name = spec.text, .version = spec.version}}, failure_to_select(error)};
  }
}

void show(const Invocation& call, const Result& result) {
  if (!call.arguments.has("--json")) {
    print(format_verification(result.selection, result.verification, Stream::results));
  }
}

/// A toolkit whose folder is here, but which can no longer be selected, has failed.
Result examine_entry(const Invocation& call, const Entries& entries, const Toolkit& toolkit) {
  // A pin's `compat off` holds for any toolkit.
  Request request = request_for_any_toolkit(call.host, call.store, components_of(call.arguments));
  request.cuda = Spec::require(toolkit.name, "the registry");
  Selection selection{toolkit};
  try {
    selection = configured(resolve_among(call.host, entries, request), read_config(call.host, call.store));
  } catch (const Error& error) {
    return {selection, failure_to_select(error)};
  }
  return examine(call, selection);
}

std::vector<Result> examine_all(const Invocation& call) {
  const Registry registry = scan(call.host, call.store, Saving::if_possible).visible;
  std::vector<Result> results;
  for (const Toolkit& toolkit : registry.toolkits) {
    if (!is_folder(toolkit.root)) {
      say(fmt::format("{} is left out: {} is not on this host", toolkit.name, toolkit.root.string()));
      continue;
    }
    print(results.empty() || call.arguments.has("--json") ? "" : "\n");
    show(call, results.emplace_back(examine_entry(call, registry, toolkit)));
  }
  if (results.empty()) {
    throw Error{"there is no CUDA toolkit to verify",
                Hint{"get one with 'cudaenv install latest', or name its folder with 'cudaenv add PATH'"}};
  }
  return results;
}

/// The worst node's members, as for a single host, and then every node's.
void print_nodes_as_json(const SlurmRun& run) {
  Json::Object answer = run.worst().verification.members();
  if (run.unanswered() > 0) {
    std::ranges::find(answer, "verdict", &Json::Object::value_type::first)->second =
        name_of(std::max(run.worst().verdict, Verdict::inconclusive));
  }
  Json::Array nodes;
  std::ranges::transform(run.reports, std::back_inserter(nodes), &NodeReport::verification);
  answer.insert(answer.end(), {{"nodes", nodes}, {"unanswered", run.unanswered()}});
  print_json(std::move(answer));
}

Exit verify_on_slurm(const Invocation& call) {
  require_at_most_one(call.arguments, {"--all", "--slurm"});
  const SlurmRun run =
      verify_on_nodes(call, chosen_request(call), depth_of(call.arguments), call.arguments.rest);
  if (call.arguments.has("--json")) {
    print_nodes_as_json(run);
  } else {
    print(format_nodes(run.reports));
  }
  return judge_nodes(run, call.arguments.has("--require-gpu")) ? Exit::done : Exit::check_failed;
}

Exit run_verify(const Invocation& call) {
  require_at_most_one(call.arguments, {"SPEC", "--all"});
  if (call.arguments.has("--slurm")) {
    return verify_on_slurm(call);
  }
  if (!call.arguments.rest.empty()) {
    throw Error{"the words after '--' are options for srun", Hint{"add --slurm"}, ErrorKind::usage};
  }
  const bool all = call.arguments.has("--all");
  const std::vector<Result> results = all ? examine_all(call) : std::vector{examine_chosen(call)};
  if (!all) {
    show(call, results.front());
  }
  const Result& worst = *std::ranges::max_element(
      results, {}, [](const Result& result) { return result.verification.verdict(); });
  if (call.arguments.has("--json")) {
    Json::Object answer = verification_json(worst.selection, worst.verification);
    if (all) {
      Json::Array each;
      for (const Result& result : results) {
        each.emplace_back(verification_json(result.selection, result.verification));
      }
      answer.emplace_back("results", std::move(each));
    }
    print_json(std::move(answer));
  }
  const Verdict verdict = worst.verification.verdict();
  if (call.arguments.has("--require-gpu") && verdict != Verdict::passed && !is_bad(verdict)) {
    throw Error{
        "--require-gpu was given, and " + worst.verification.decisive().detail, {}, ErrorKind::check_failed};
  }
  return is_bad(verdict) ? Exit::check_failed : Exit::done;
}

} // namespace

Command verify_command() {
  return {
      .name = "verify",
      .summary = "Check afresh that a selection loads and runs on the GPU",
      .parameters = {spec_parameter(),
                     cudnn_option(),
                     with_option(),
                     {"--all", "check every toolkit on this host"},
                     {"--full", "also try every GPU, the math libraries, cuBLAS, nvcc and each component"},
                     {"--bench", "also time a large cuBLAS product"},
                     {"--require-gpu", "exit with 3 unless it passed on a GPU"},
                     {"--slurm", "check each node through srun, whose options follow '--'"},
                     json_option()},
      .run = run_verify,
      .rest = Command::Rest::after_dashes};
}

} // namespace cudaenv
