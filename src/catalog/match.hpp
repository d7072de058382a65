// Which CUDA and cuDNN suit some frameworks, a driver and GPUs. Pure.
#pragma once

#include "catalog/driver_cure.hpp"
#include "catalog/frameworks.hpp"
#include "model/component.hpp"

namespace cudaenv {

struct MatchQuestion {
  std::vector<FrameworkRelease> frameworks;
  Version driver;                    ///< empty: any
  std::vector<Version> capabilities; ///< every GPU must be served
  Components cudnns;                 ///< those that are installed
  CompatState compat;                ///< with that driver, and the GPUs' names
  bool gpu_brand_is_assumed = false; ///< no GPU was named, so `compat` has one that allows compat libraries
};

struct Match {
  enum class Outcome { fits, clash, unknown };

  Outcome outcome = Outcome::fits;
  Version cuda;                 ///< major.minor; empty unless it fits
  Version cudnn;                ///< empty too if none is needed or known
  std::vector<Version> fitting; ///< every CUDA that would serve, best first
  bool needs_toolkit = true;    ///< false: wheels bring the libraries, and a toolkit only builds extensions
  bool needs_compiler = false;  ///< an installed package compiles with the toolkit while it runs
  Strings reasons;              ///< for a clash, what clashes
  bool cudnn_installed = false;
  bool is_estimate = false; ///< a framework is newer than the table, and its newest known release stood in
  /// The arguments for pip that get a build which suits the machine, where the one that was meant does not.
  std::string pip_arguments;
  DriverCure cure; ///< for `cuda`; in a clash, for the CUDA that only the driver rules out
};

Match find_match(const MatchQuestion& question);

struct FrameworkNeed;

/// With the needs of packages that are no framework.
Match find_match(const MatchQuestion& question, const std::vector<FrameworkNeed>& packages);

/// For a framework whose build the machine cannot run: names a build or a release that it can.
void advise_on_other_builds(Match& match, const FrameworkNeed& need, const MatchQuestion& question);

/// The wheel to put in the place of an installed release that the machine cannot run: another build of it, or
/// else the newest release that runs. Nothing if none is known.
std::optional<WheelRequest> wheel_that_suits(const FrameworkRelease& installed,
                                             const MatchQuestion& question);

/// Says how the driver and each GPU run the match's CUDA, which must be a known one, and finds its cure.
void add_caveats(Match& match, const MatchQuestion& question);

} // namespace cudaenv
