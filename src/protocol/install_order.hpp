// What `cudaenv install` asks of cudaenv-install. The two are built together, so this is no public format.
#pragma once

#include "protocol/install_plan.hpp"

namespace cudaenv {

/// A toolkit or a component that is to be installed.
struct Wanted {
  const ComponentKind* kind = nullptr; ///< null for a toolkit
  Version prefix;                      ///< the newest release that starts with these numbers, however few
};

struct InstallOrder {
  bool list = false; ///< only say what there is
  bool for_newest_toolkit =
      false;                  ///< list the components for the newest listed toolkit, not for the present one
  std::vector<Wanted> wanted; ///< a toolkit comes first
  Paths files;                ///< a runfile or one component's packages, instead of those
  Version present_cuda;       ///< the toolkit that components are to serve, if none is installed with them
  SourceId source = SourceId::nvidia;
  Profile profile = Profile::standard;
  bool with_cublas = false;          ///< even in the minimal profile
  bool agreed = false;               ///< --yes
  Version driver;                    ///< empty if there is none
  std::vector<Version> capabilities; ///< of its GPUs
  /// The user's LD_LIBRARY_PATH, which the installer's children get and the installer itself does not.
  std::optional<std::string> library_path;

  /// All but the files, whose names need not be UTF-8.
  Json to_json() const;
  static InstallOrder from_json(const Json& json);
};

} // namespace cudaenv
