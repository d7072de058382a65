#include "ops/sync_pin.hpp"

#include "ops/lock_copies.hpp"
#include "ops/machine.hpp"
#include "ops/sync_plan.hpp"
#include "project/answer.hpp"
#include "registry/registration.hpp"
#include "select/pin.hpp"
#include "select/request.hpp"
#include "select/resolve.hpp"
#include "util/terminal.hpp"
#include "verify/gpus.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

/// A malformed project file gives only a warning if there is a pin to follow, and that is not to be
/// rewritten.
Needs needs_of(const Context& context, const Project& project, const SyncOptions& options) {
  Needs needs;
  try {
    needs = read_project_needs(context, project);
  } catch (const Error& error) {
    if (!is_present(project.pin_file) || options.update || options.build) {
      throw;
    }
    warn(fmt::format("{}; the pin is followed without it", error.what()));
    needs = with_environment({}, {project.wheels});
  }
  std::ranges::for_each(needs.warnings, warn);
  if (options.build && !needs.compiles) {
    needs.compiles = Citation{};
  }
  return needs;
}

void say_evidence(const Context& context, const Project& project, const Needs& needs) {
  const bool is_from_files = !needs.evidence.empty() && (project.wheels.empty() || !needs.has_wheels ||
                                                         needs.evidence.front().cuda.starts_with(needs.cuda));
  if (is_from_files) {
    say(describe(needs.evidence.front(), context.host.cwd));
  } else if (needs.has_wheels && project.python) {
    say(fmt::format("{} has the wheels of CUDA {}", project.python->prefix.string(), project.wheels.text()));
  }
  if (needs.compiles && !needs.compiles->file.empty()) {
    say(describe(*needs.compiles, context.host.cwd));
  }
  if (needs.cpu_build && needs.cuda.empty()) {
    say(describe(*needs.cpu_build, context.host.cwd));
  }
  std::ranges::for_each(unserved_needs(needs, context.host.cwd), warn);
}

/// Warns, or for --locked throws, if the environment has another CUDA than the files state.
void check_environment(const Context& context, const PinDecision& decision, const SyncOptions& options) {
  const Project& project = decision.project;
  const Needs& needs = decision.needs;
  if (!needs.has_wheels || !needs.cuda_is_stated || project.wheels.empty() || project.wheels == needs.cuda) {
    return;
  }
  const std::string message = fmt::format("{} has the wheels of CUDA {}, and the files name another ({})",
                                          project.python->prefix.string(), project.wheels.text(),
                                          describe(needs.evidence.front(), context.host.cwd));
  const Hint cure{"make that environment anew from the files"};
  if (options.locked) {
    throw Error{message, cure};
  }
  warn(message + "; " + cure.text);
}

Error clash_error(const Context& context, const Needs& needs) {
  Strings places;
  for (const Citation& evidence : needs.evidence) {
    places.push_back(describe(evidence, context.host.cwd));
  }
  return Error{
      "the project's files name more than one major of CUDA, so none is chosen: " + join(places, "; "),
      Hint{"install its Python packages first, or write the version that you want into .cudaversion"}};
}

Choices pin_from_files(const Context& context, const Needs& needs) {
  if (needs.has_clash) {
    throw clash_error(context, needs);
  }
  MatchQuestion machine;
  std::vector<Version> installed;
  if (!needs.has_wheels || needs.cuda.size() < 2) { // the files leave a choice, which depends on the machine
    const Registry registry = scan(context.host, context.store, Saving::never).visible;
    machine = question_about_host(context, registry, known_driver(context.host, context.store));
    for (const Toolkit& toolkit : registry.toolkits) {
      if ((toolkit.compiler || !needs_compiler(needs)) && toolkit_if_sound(context.host, toolkit)) {
        installed.push_back(toolkit.version.series());
      }
    }
  }
  if (auto pin = least_pin(needs, machine, installed)) {
    return std::move(*pin);
  }
  throw Error{"no CUDA that this release of cudaenv knows serves all that the project's files ask for",
              Hint{"see 'cudaenv match .', and write the version that you want into .cudaversion"}};
}

/// Whether the pin is to be written from the files. Otherwise it says if the two disagree.
bool is_to_be_rewritten(const Context& context, const PinDecision& decision, const SyncOptions& options) {
  const Project& project = decision.project;
  const Needs& needs = decision.needs;
  const Request& pinned = decision.request;
  const auto gap = shortfall(pinned, needs);
  const auto needless = why_no_pin(needs);
  if ((options.update && !(gap && needless)) || (options.build && pinned.cuda.is_wheels())) {
    return true;
  }
  if (!gap) {
    return false;
  }
  const bool lacks_nvcc = pinned.cuda.is_wheels() && needs_compiler(needs);
  const Citation* cause =
      lacks_nvcc ? &*needs.compiles : (needs.evidence.empty() ? nullptr : needs.evidence.data());
  const std::string message =
      fmt::format("{} {}{}", project.pin_file.string(), *gap,
                  cause != nullptr ? " (" + describe(*cause, context.host.cwd) + ")" : "");
  const Hint cure{needless ? "delete the pin, since " + *needless : "run 'cudaenv sync --update'"};
  if (options.update || (options.locked && needs.has_wheels && !lacks_nvcc)) {
    throw Error{message, cure};
  }
  warn(fmt::format("{}; to follow the files, {}", message, cure.text));
  return false;
}

PinDecision decide_for(const Context& context, Project project, const SyncOptions& options) {
  PinDecision decision{std::move(project)};
  const Path& file = decision.project.pin_file;
  const Needs& needs = decision.needs = needs_of(context, decision.project, options);
  check_environment(context, decision, options);
  decision.text = read_file(file, k_pin_limit);
  if (decision.text) {
    const Pin pin = parse_project_pin(*decision.text, file);
    decision.request = pin.request;
    std::ranges::for_each(pin.warnings, warn);
    if (!is_to_be_rewritten(context, decision, options)) {
      return decision;
    }
  } else if (options.locked) {
    throw no_pin_error(file);
  }
  if (why_no_pin(needs)) {
    return decision;
  }
  const Choices wanted = pin_from_files(context, needs);
  decision.edit = decision.text ? edit_towards(decision.request, wanted, needs) : wanted;
  if (!decision.edit.empty()) {
    say_evidence(context, decision.project, needs);
  }
  if (decision.text && decision.edit.cuda && decision.edit.cuda->is_wheels()) {
    say("the project shows no need for nvcc, so the pin gives none from now on; for one, run 'cudaenv sync "
        "--build'");
  }
  decision.text = edit_pin(decision.text.value_or(""), decision.edit);
  decision.request = parse_project_pin(*decision.text, file).request;
  return decision;
}

} // namespace

PinDecision decide_pin(const Context& context, const SyncOptions& options) {
  PinDecision decision = decide_for(context, find_project(context), options);
  const Needs& needs = decision.needs;
  if (decision.text) {
    return decision;
  }
  if (!needs.uses_cuda() && find_pin(context.host)) {
    return decide_for(context, find_project(context, true), {.dry_run = options.dry_run});
  }
  if (needs.files.empty() && !needs.brings_libraries()) {
    throw Error{fmt::format("{} has no pin, and no project file that cudaenv reads",
                            decision.project.folder.string()),
                Hint{"run it in a project, or write a version such as 12.4 into .cudaversion"}};
  }
  say_evidence(context, decision.project, needs);
  say(*why_no_pin(needs) + ", so nothing is pinned");
  return decision;
}

} // namespace cudaenv
