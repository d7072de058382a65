#include "doctor/compat.hpp"

#include "activate/record.hpp"
#include "catalog/kinds.hpp"
#include "doctor/libraries.hpp"
#include "fit/compat.hpp"
#include "fit/compat_state.hpp"
#include "select/request.hpp"
#include "select/wheels.hpp"

namespace cudaenv::doctor {
namespace {

/// Whether this CUDA is that of the wheels of a project without a pin, and selecting it by number would
/// download a whole toolkit.
bool needs_only_sync(const SystemSnapshot& snapshot, const Version& cuda) {
  const auto is_that_cuda = [&](const Toolkit& toolkit) { return toolkit.version.series() == cuda.series(); };
  const auto& python = snapshot.python;
  if (!python || snapshot.has_selection() || find_pin(snapshot.host) ||
      std::ranges::any_of(snapshot.installed.toolkits, is_that_cuda)) {
    return false;
  }
  const auto is_judged = [&](const PythonEnvironment& own) { return own.prefix == python->prefix; };
  return cuda_of_wheels(*python).value_or(Version{}).series() == cuda.series() &&
         std::ranges::any_of(project_environments(snapshot.host, {}), is_judged);
}

} // namespace

std::optional<FoundCompat> compat_at(const SystemSnapshot& snapshot, const Path& libcuda) {
  // The folder may hold links to files elsewhere, or the file may be a link into the folder.
  const Path folder = real_path(libcuda.parent_path()).value_or(libcuda.parent_path());
  for (const Path& file : {folder / libcuda.filename(), real_path(libcuda).value_or(libcuda)}) {
    if (auto compat = compat_holding(file, snapshot.module, snapshot.registered.components)) {
      return compat;
    }
  }
  return std::nullopt;
}

std::optional<FoundCompat> compat_loaded_by(const SystemSnapshot& snapshot, const SimulatedProcess& process) {
  const Library* const library = process.loader.loaded(k_driver_soname);
  return library != nullptr ? compat_at(snapshot, library->place.path) : std::nullopt;
}

bool is_fitted(const SystemSnapshot& snapshot, const Place& place) try {
  const std::string folder = place.via == Via::library_path ? place.entry : place.path.parent_path().native();
  return std::ranges::any_of(read_record(snapshot.host.environment).lists, [&](const ListEdit& edit) {
    return edit.variable == "LD_LIBRARY_PATH" && contains(edit.added, folder);
  });
} catch (const Error&) {
  return false; // the record is damaged
}

CompatAdvice advise_on_compat(const SystemSnapshot& snapshot, const Version& cuda) {
  const auto& selection = snapshot.selection;
  const bool is_requested =
      selection && contains(cudas_to_run(selection->toolkit,
                                         find_python_environment(snapshot.host, selection->request.project)),
                            cuda.series());
  const Host& host = snapshot.host;
  const Components& registered = snapshot.registered.components;
  const CompatState state =
      is_requested ? read_compat_state(host, snapshot.store, registered, *selection, snapshot.gpus)
                   : read_compat_state(host, snapshot.store, registered,
                                       request_for_any_toolkit(host, snapshot.store), snapshot.gpus);
  const DriverCure cure = find_driver_cure(state, cuda);
  const bool fetches = cure.must_fetch && cure.to_lift.empty();
  if (!is_requested && needs_only_sync(snapshot, cuda)) {
    const Fix sync = fix_by(step::Run{{"cudaenv", "sync"}});
    // sync fetches a library only for a driver that cannot run the CUDA at all.
    const bool is_left_out = fetches && cure.fit != DriverFit::too_old;
    const Fix fetch = is_left_out ? fix_by(step::Install{{"--with", compat_kind()->key}}) : Fix{};
    return {cure, sync + fetch + fix_by(step::SwitchAgain{})};
  }
  const Fix fetch = fetches ? fix_by(step::Install{install_arguments_for(cure)}) : Fix{};
  return {cure, fetch + (is_requested ? fix_by(step::SwitchAgain{}) : fix_by(step::Select{cuda.series()}))};
}

} // namespace cudaenv::doctor
