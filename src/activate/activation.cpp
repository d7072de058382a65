#include "activate/activation.hpp"

#include "activate/record.hpp"
#include "activate/switch.hpp"
#include "layout/owner.hpp"
#include "registry/installed.hpp"
#include "select/pairing.hpp"
#include "select/unusable.hpp"
#include "util/error.hpp"
#include "util/process.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

std::optional<std::string> note_on_wheels(const HostFit& fit) {
  if (fit.wheels.untrusted) {
    return fmt::format("{} has its own NVIDIA wheels, so no library folders are added "
                       "(activate it, or choose --libs toolkit, to have them)",
                       fit.python->prefix.string());
  }
  if (fit.wheels.libraries.empty()) {
    return std::nullopt;
  }
  Strings winners;
  for (const auto& [kind, copy] : fit.wheels.components) {
    winners.push_back(describe(copy));
  }
  return fmt::format("the NVIDIA wheels of {} come first{}", fit.python->prefix.string(),
                     winners.empty() ? "" : ", with their " + join(winners, " and "));
}

void add_notes_on_wheels(Activation& activation) {
  const Selection& selection = activation.selection;
  const Wheels& wheels = activation.fit.wheels;
  if (auto note = note_on_wheels(activation.fit)) {
    activation.routine_notes.push_back(std::move(*note));
  }
  for (const auto& [kind, folder] : wheels.keep_out) {
    activation.routine_notes.push_back(fmt::format("{} stays out, because the project has its own in {}",
                                                   describe(selection.components.at(kind)), folder.string()));
  }
  for (const auto& [kind, copy] : wheels.components) {
    if (const Spec* spec = selection.request.components.get(kind);
        spec != nullptr && copy.version != selection.components.at(kind).version &&
        !is_meant_by(*spec, copy)) {
      activation.notes.push_back(
          fmt::format("the wheel's {} takes the place of {} {}; '--libs toolkit' keeps that", describe(copy),
                      kind->key, spec->shown()));
    }
  }
}

/// The earlier selection has no say in the fit, and its disk may no longer answer.
Host without_earlier_programs(Host host) {
  for (const ListEdit& edit : read_record(host.environment).lists) {
    if (edit.variable == "PATH") {
      host.environment.set("PATH", join(without(host.environment.list("PATH"), edit.added), ":"));
    }
  }
  return host;
}

Hint advice_on_lost_nvcc(const Toolkit& toolkit, const Path& nvcc) {
  if (read_receipt(toolkit.root)) {
    return advice_on_damage(toolkit);
  }
  if (toolkit.compiler) {
    return {"run: chmod +x " + shell_word(real_path(nvcc).value_or(nvcc).native())};
  }
  return {"repair it, or take it as it is now with: cudaenv add " + shell_word(toolkit.root.native())};
}

void refuse_other_nvcc(const Activation& activation) {
  const Toolkit& toolkit = activation.selection.toolkit;
  const auto nvcc =
      activation.selection.had_compiler ? find_program("nvcc", activation.environment) : std::nullopt;
  if (nvcc && *nvcc != activation.tree.nvcc) {
    throw Error{
        fmt::format("the nvcc of CUDA {} at {} is gone or cannot be run, so {} would run in its place",
                    toolkit.version.text(), toolkit.root.string(), nvcc->string()),
        advice_on_lost_nvcc(toolkit, activation.tree.nvcc), ErrorKind::damaged};
  }
}

} // namespace

Activation activate(const Host& host, const Store& store, Selection selection) {
  Activation activation{.selection = std::move(selection)};
  activation.fit = fit_to_host(without_earlier_programs(host), activation.selection);
  activation.tree = prepare_tree(host, store, activation.selection, activation.fit);
  activation.changes = plan_changes(activation.selection, activation.tree, activation.fit);
  add_notes_on_wheels(activation);
  Switched switched = switch_environment(host.environment, activation.changes, owning_root);
  activation.environment = std::move(switched.environment);
  append_all(activation.notes, switched.notes);
  refuse_other_nvcc(activation);
  return activation;
}

Environment deactivate(const Environment& environment) {
  return switch_environment(environment, {}, owning_root).environment;
}

} // namespace cudaenv
