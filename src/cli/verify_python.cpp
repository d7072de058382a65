#include "cli/verify_python.hpp"

#include "cli/common/choice.hpp"
#include "host/driver.hpp"
#include "registry/config.hpp"
#include "select/wheels.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

/// A framework's first import and its compilers take far longer than the probe.
constexpr int k_probes_per_framework = 3;

Path named_python(const Host& host, const std::string& name) {
  const auto on_path = contains(name, '/') ? std::nullopt : find_program(name, host.environment);
  Path path = (host.cwd / on_path.value_or(name)).lexically_normal();
  if (is_folder(path)) {
    path /= "bin/python";
  }
  if (is_program(path)) {
    return path;
  }
  if (Version::parse(name)) {
    throw Error{fmt::format("'{}' is not a Python", name),
                Hint{fmt::format("a CUDA version goes first: cudaenv verify {} --python", name)},
                ErrorKind::usage};
  }
  throw Error{fmt::format("cannot find the Python {}", name),
              Hint{"name a Python on PATH, or give its path or its environment's folder"}};
}

/// The words that chose the selection, each with a space in front.
std::string selection_words(const Arguments& arguments) {
  std::string words;
  for (const std::string name : {"SPEC", "--cudnn", "--with"}) {
    for (const std::string& value : arguments.values(name)) {
      words += (name == "SPEC" ? " " : ' ' + name + ' ') + shell_word(value);
    }
  }
  return words;
}

std::string next_step(const Invocation& call, const PythonVerification& verification, bool needs_exec) {
  const FrameworkResult& decisive = verification.decisive();
  const std::string selection = selection_words(call.arguments);
  const std::string python = "--python " + shell_word(verification.python.native());
  const std::string doctor =
      needs_exec ? fmt::format("cudaenv exec{} -- cudaenv doctor", selection) : "cudaenv doctor";
  if (is_good(decisive.verdict)) {
    return decisive.report.has_cuda
               ? ""
               : fmt::format("if it is meant for a GPU, 'cudaenv match {}' names a build that fits",
                             decisive.framework.module);
  }
  if (decisive.verdict == Verdict::inconclusive) {
    return decisive.timed_out ? "try again, or raise probe_seconds in config.toml"
                              : "try again when the GPU is free; 'cudaenv doctor' shows who uses it";
  }
  return fmt::format(
      "run '{0} {1}'; if it finds nothing, trace the run with '{0} --run -- cudaenv verify{2} {1}'", doctor,
      python, selection);
}

} // namespace

Path python_to_verify(const Invocation& call) {
  if (const std::string name = call.arguments.value("--python").value_or(""); !name.empty()) {
    return named_python(call.host, name);
  }
  if (const auto python = python_in_force(call.host, call.store, chosen_request(call).project)) {
    if (!python->may_run()) {
      throw Error{fmt::format("{} is neither activated nor trusted, so its code is not run unasked",
                              python->prefix.string()),
                  Hint{"name it: cudaenv verify --python " + shell_word(python->program.native())}};
    }
    if (is_program(python->program)) {
      return python->program;
    }
  }
  return named_python(call.host, find_program("python3", call.host.environment) ? "python3" : "python");
}

Invocation with_venv_of(Invocation call, const Path& python) {
  if (const auto venv = venv_of_program(python)) {
    call.host.environment.set("VIRTUAL_ENV", *venv);
  }
  return call;
}

PythonVerification verify_python(const Invocation& call, const Path& python) {
  const Environment environment = chosen_launch(call).environment;
  const int seconds = k_probes_per_framework * read_config(call.host, call.store).probe_seconds;
  PythonVerification verification =
      verify_frameworks({.python = python,
                         .environment = environment,
                         .limit = std::chrono::seconds{seconds},
                         .has_driver = !kernel_driver_version(call.host).empty() || is_wsl(call.host)});
  const bool is_switched = environment.get("CUDAENV_PROMPT") == call.host.environment.get("CUDAENV_PROMPT");
  verification.fix = next_step(call, verification, !is_switched || !selection_words(call.arguments).empty());
  return verification;
}

} // namespace cudaenv
