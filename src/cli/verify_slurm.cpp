#include "cli/verify_slurm.hpp"

#include "cli/common/choice.hpp"
#include "select/resolve.hpp"
#include "util/process.hpp"
#include "util/terminal.hpp"
#include "verify/nodes.hpp"

#include <fmt/format.h>

#include <csignal>

namespace cudaenv {
namespace {

/// By name, so that neither a node's working folder nor its variables choose for it.
Strings spelled_out(const Invocation& call) {
  const Request request = chosen_request(call);
  const auto registered = rank_toolkits(visible_registry(call.store), request.cuda);
  const auto is_here = [&](const Toolkit& toolkit) { return recheck(call.host, toolkit).has_value(); };
  if (!registered.empty() && std::ranges::none_of(registered, is_here)) { // login nodes often lack it
    const std::string& name = registered.front().name;
    return request.cudnn ? Strings{name, "--cudnn", request.cudnn->text} : Strings{name};
  }
  const Selection selection = required_selection(call, request);
  return {selection.toolkit.name, "--cudnn", selection.cudnn ? selection.cudnn->name : "none"};
}

Process srun_process(const Invocation& call) {
  // The user's options follow ours, and so win. A job that was sent with --export=NONE passes that on to
  // srun.
  Process srun{{"srun", "--job-name=cudaenv-verify", "--ntasks-per-node=1", "--export=ALL", "--input=none"},
               call.host.environment};
  Strings& words = srun.arguments;
  words.insert(words.end(), call.arguments.rest.begin(), call.arguments.rest.end());
  words.insert(words.end(), {own_path(), "verify-node"});
  std::ranges::copy(spelled_out(call), std::back_inserter(words));
  std::ranges::copy_if(Strings{"--full", "--bench"}, std::back_inserter(words),
                       [&](const std::string& flag) { return call.arguments.has(flag); });
  for (const char* variable : {"SLURM_NTASKS", "SLURM_NPROCS"}) { // a job's own count would outrank ours
    srun.environment.set(variable, std::nullopt);
  }
  srun.capture_errors = false; // srun says there that the job is queued, and which node it lost
  return srun;
}

Outcome run_srun(Process srun) {
  if (!find_program("srun", srun.environment)) {
    throw Error{"there is no srun on PATH", Hint{"run 'verify --slurm' on a node of a Slurm cluster"}};
  }
  // Ctrl-C is srun's to handle. If we died first it would be killed, and leave its job in the queue.
  const auto handler = std::signal(SIGINT, SIG_IGN);
  srun.before_exec = [handler] { std::signal(SIGINT, handler); };
  Outcome outcome = run(srun);
  std::signal(SIGINT, handler);
  return outcome;
}

/// The worst node's members, as for a single host, and then every node's.
void print_as_json(const std::vector<NodeReport>& reports, const NodeReport& worst, std::int64_t silent) {
  Json::Object answer = worst.verification.members();
  if (silent > 0) {
    std::ranges::find(answer, "verdict", &Json::Object::value_type::first)->second =
        name_of(std::max(worst.verdict, Verdict::inconclusive));
  }
  Json::Array nodes;
  std::ranges::transform(reports, std::back_inserter(nodes), &NodeReport::verification);
  answer.insert(answer.end(), {{"nodes", nodes}, {"unanswered", silent}});
  print_json(std::move(answer));
}

} // namespace

Exit verify_on_slurm(const Invocation& call) {
  require_at_most_one(call.arguments, {"--all", "--slurm"});
  const Outcome outcome = run_srun(srun_process(call));
  const std::vector<NodeReport> reports = decode_reports(outcome.output);
  const Hint see_srun{fmt::format("see what srun said; each node needs {}, and its output must reach srun's",
                                  own_path().string())};
  if (reports.empty()) {
    throw Error{fmt::format("no node answered, and srun exited with {}", outcome.status), see_srun};
  }
  const NodeReport& worst = *std::ranges::max_element(reports, {}, &NodeReport::verdict);
  const std::int64_t silent = std::max<std::int64_t>(worst.asked - std::ssize(reports), 0);
  if (call.arguments.has("--json")) {
    print_as_json(reports, worst, silent);
  } else {
    print(format_nodes(reports));
  }
  const bool lacks_gpu =
      call.arguments.has("--require-gpu") && (worst.verdict != Verdict::passed || silent > 0);
  const ErrorKind failure = is_bad(worst.verdict) || lacks_gpu ? ErrorKind::check_failed : ErrorKind::other;
  if (silent > 0) {
    throw Error{fmt::format("{} of {} nodes did not answer", silent, worst.asked), see_srun, failure};
  }
  if (outcome.status != 0) {
    throw Error{fmt::format("srun exited with {}, so nodes may be missing", outcome.status), see_srun,
                failure};
  }
  if (lacks_gpu && !is_bad(worst.verdict)) {
    throw Error{"--require-gpu was given, and not every node passed on a GPU",
                Hint{"a job may have to ask for one: add '-- --gres=gpu:1'"}, ErrorKind::check_failed};
  }
  return is_bad(worst.verdict) ? Exit::check_failed : Exit::done;
}

} // namespace cudaenv
