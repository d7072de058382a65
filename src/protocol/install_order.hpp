// What `cudaenv install` asks of cudaenv-install. The two are built together, so this is no public format.
#pragma once

#include "protocol/install_plan.hpp"

namespace cudaenv {

/// A toolkit or a component that is to be installed.
struct Wanted {
  const ComponentKind* kind = nullptr;  ///< null for a toolkit
  Version prefix;                       ///< the newest release that starts with these numbers, however few
  Version driver;                       ///< of a compat library to repair: the release that it was taken from
  bool is_repair = false;               ///< a gcc or a compat library is then fetched whatever this host has
  bool is_from_pin = false;             ///< a compat library that this host cannot use is then left out
  std::optional<SourceId> first_source; ///< is asked before the order's other sources, if it is among them
  /// From a lock: exactly these files, from that source. Its `toolkit` is the CUDA that it is to serve.
  std::optional<PlannedItem> locked;
};

struct InstallOrder {
  enum class Action {
    install,
    dry_run,
    list,
    resolve, ///< answers with the receipt that each item would get, whatever is here
  };

  Action action = Action::install;
  /// List the components for the newest listed toolkit, not for the present one.
  bool for_newest_toolkit = false;
  std::vector<Wanted> wanted; ///< a toolkit comes first
  Paths files;                ///< a runfile or one component's packages, in place of `wanted`
  Version present_cuda;       ///< the toolkit that components are to serve, if none is installed with them
  bool present_is_wheels = false; ///< that toolkit is a Python environment's wheels
  std::optional<int> gcc_limit;   ///< the highest major that the present toolkit accepts
  Version wheels_cuda; ///< of the Python environment's wheels, which a compat library is to serve too
  std::vector<SourceId> sources{SourceId::nvidia}; ///< each item comes from the first that can serve it
  Profile profile = Profile::standard;
  bool with_cublas = false;          ///< even in the minimal profile
  bool needs_nvcc = false;           ///< a toolkit without one is of no use
  bool agreed = false;               ///< --yes
  Version driver;                    ///< empty if there is none
  std::vector<Version> capabilities; ///< of its GPUs
  /// The user's LD_LIBRARY_PATH, which the installer's children get and the installer itself does not.
  std::optional<std::string> library_path;
  /// A Python environment that the same consent is to cover, even if nothing is installed. It is only shown.
  std::string environment_to_trust;

  /// All but the files, whose names need not be UTF-8.
  Json to_json() const;
  static InstallOrder from_json(const Json& json);
};

} // namespace cudaenv
