// Whether a driver that is too old for a CUDA can be helped by a compat library, and how. Pure.
#pragma once

#include "catalog/compat.hpp"
#include "catalog/toolkits.hpp"
#include "model/spec.hpp"
#include "util/json.hpp"

namespace cudaenv {

/// A setting of the user's that keeps compat libraries out: `compat off`, `libs off`, or `compat 13.0`, which
/// keeps out all others.
struct CompatLimit {
  enum class Place { command_line, variable, pin, config };

  Place place = Place::pin;
  std::string where; ///< the variable's name or the file's path
  std::string key;   ///< "compat" or "libs"
  Spec value;
};

struct InstalledCompat {
  std::string name; ///< in the registry
  CompatLibrary library;
};

/// All that decides whether a host uses a compat library. fit/compat_state.hpp reads it.
struct CompatState {
  Driver driver;                          ///< no version where compat libraries do not apply, as on WSL
  std::vector<InstalledCompat> installed; ///< newest first
  std::vector<CompatLimit> limits;
  std::optional<Spec> selected; ///< the toolkit or the wheels in force; a cure then installs no other toolkit
};

/// Stands for any data-centre GPU.
inline Gpu gpu_allowing_compat() {
  return {.name = "Tesla"};
}

/// The library that a switch to this CUDA puts on the loader's path; null if there is none.
const InstalledCompat* compat_in_use(const CompatState& state, const Version& cuda);

/// How a CUDA runs over a compat library that works on the host.
DriverFit driver_fit(const Version& cuda, const CompatLibrary& library);

/// Why no switch on this host uses the library, as in "it is no newer than driver 580.95.05". Empty if a
/// switch to the library's own CUDA would use it.
std::string why_unused(const CompatState& state, const InstalledCompat& compat);

struct DriverCure {
  enum class Outcome {
    not_needed, ///< the driver supports that CUDA in full, or nothing is known of one of the two
    in_use,     ///< `in_use` supports it in full
    curable,    ///< `library` would do more for it than is done now
    incurable,  ///< no library would
  };

  Outcome outcome = Outcome::not_needed;
  Version cuda;                       ///< major.minor
  DriverFit fit = DriverFit::unknown; ///< as things are, with `in_use`
  std::optional<InstalledCompat> in_use;

  // If it is curable:
  CompatLibrary library;
  bool must_fetch = false;
  Spec fetched_with; ///< the toolkit that `cudaenv install` is to be given
  std::vector<CompatLimit> to_lift;

  // If it is incurable:
  CompatVerdict obstacle = CompatVerdict::serves; ///< gpu_refused, gpu_unknown or other_branch
  Driver driver;
};

DriverCure find_driver_cure(const CompatState& state, const Version& cuda);

/// For one that must be fetched: what follows `cudaenv install`, such as "13.2 --with compat".
Strings install_arguments_for(const DriverCure& cure);

/// "'compat off' in /work/.cudaversion"
std::string describe(const CompatLimit& limit);

/// For one that is curable: "run 'cudaenv install 13.2 --with compat'", "remove 'compat off' from FILE", or
/// both.
std::string cure_steps(const DriverCure& cure);

/// One sentence on what serves, on what would and how to get it, or on why nothing can. Empty if no cure is
/// needed.
std::string describe(const DriverCure& cure);

/// `outcome`, the `name` of the library in use, the `command` that fetches one, and that sentence as
/// `detail`. Null if no cure is needed.
Json to_json(const DriverCure& cure);

} // namespace cudaenv
