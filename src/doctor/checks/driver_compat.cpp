// A compat library wins over the driver's own: by a switch, or by the user's hand.
#include "doctor/checks.hpp"
#include "doctor/compat.hpp"
#include "fit/compat.hpp"

#include <fmt/format.h>

namespace cudaenv::doctor {
namespace {

/// From this CUDA on each library lists its branches itself. For an older one the table may lack a branch.
bool lists_its_branches(const CompatLibrary& library) {
  return library.cuda >= Version{12, 9};
}

/// Whether a switch would put this folder back, because the driver's files do not show what is wrong with it.
bool would_be_fitted_again(const SystemSnapshot& snapshot, const Place& place) {
  const auto next =
      snapshot.selection
          ? fit_compat(snapshot.host, *snapshot.selection,
                       find_python_environment(snapshot.host, snapshot.selection->request.project))
          : std::nullopt;
  return next && next->component.root == place.entry;
}

/// Nothing if it works, as far as is known.
std::optional<Finding> find_fault(const SystemSnapshot& snapshot, const Place& place,
                                  const Version& version) {
  const auto fault = [&](Severity severity, const std::string& what) {
    return Finding{Cause::driver_compat, severity,
                   fmt::format("the compat libcuda {} {}", version.text(), what)};
  };
  if (version < snapshot.module) {
    return fault(Severity::error, fmt::format("is older than the driver, {}, so CUDA fails with error 803",
                                              snapshot.module.text()));
  }
  if (const Driver driver{.gpus = snapshot.gpus}; const Gpu* refused = gpu_without_compat(driver)) {
    return fault(Severity::error,
                 fmt::format("does not work on a {}, so CUDA fails with error 804", refused->name));
  }
  const auto compat = compat_at(snapshot, place.path);
  const int branch = snapshot.module.major();
  if (!compat || branch == version.major() || contains(compat->library.branches, branch)) {
    return std::nullopt;
  }
  return lists_its_branches(compat->library)
             ? fault(Severity::error,
                     fmt::format("does not run on driver {}, so CUDA fails with error 803", branch))
             : fault(
                   Severity::warning,
                   fmt::format("is not known to run on driver {}, so CUDA may fail with error 803", branch));
}

} // namespace

std::optional<Finding> judge_compat_folder(const SystemSnapshot& snapshot, const Place& place,
                                           const Version& version) {
  auto fault = find_fault(snapshot, place, version);
  if (is_fitted(snapshot, place)) {
    if (fault && would_be_fitted_again(snapshot, place)) {
      fault->evidence = {"the line 'compat off' in the pin keeps it out for good"};
      fault->fix = fix_by(step::Select{.options = {{"--with", "compat=off"}}});
    } else if (fault) {
      fault->evidence = {"cudaenv chose it before the driver changed, or on another host, so switch again"};
      fault->fix = fix_by(step::SwitchAgain{});
    }
    return fault;
  }
  const bool is_named =
      !snapshot.driver.gpus.empty() ||
      std::ranges::any_of(snapshot.cards, [](const Card& card) { return !card.model.empty(); });
  return fault.value_or(Finding{
      Cause::driver_compat, is_named ? Severity::note : Severity::warning,
      fmt::format("the compat libcuda {} stands in for the driver's {}, which only data-centre GPUs allow",
                  version.text(), snapshot.module.text())});
}

} // namespace cudaenv::doctor
