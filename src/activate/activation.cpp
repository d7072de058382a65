#include "activate/activation.hpp"

#include "activate/switch.hpp"
#include "layout/owner.hpp"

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

} // namespace

Activation activate(const Host& host, const Store& store, Selection selection) {
  Activation activation{.selection = std::move(selection)};
  activation.fit = fit_to_host(host, activation.selection);
  activation.tree = prepare_tree(host, store, activation.selection, activation.fit);
  activation.changes = plan_changes(activation.selection, activation.tree, activation.fit);
  if (auto note = note_on_wheels(activation.fit)) {
    activation.notes.push_back(std::move(*note));
  }
  Switched switched = switch_environment(host.environment, activation.changes, owning_root);
  activation.environment = std::move(switched.environment);
  activation.notes.insert(activation.notes.end(), switched.notes.begin(), switched.notes.end());
  return activation;
}

Environment deactivate(const Environment& environment) {
  return switch_environment(environment, {}, owning_root).environment;
}

} // namespace cudaenv
