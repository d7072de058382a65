// What `cudaenv install` asks of cudaenv-install. The two are built together, so this is no public format.
#pragma once

#include "model/version.hpp"
#include "util/json.hpp"

namespace cudaenv {

/// How much of a toolkit to install. Each holds all of the one before.
enum class Profile { minimal, standard, full };

std::optional<Profile> parse_profile(std::string_view text);
std::string_view name_of(Profile profile);

struct InstallOrder {
  bool list = false;            ///< only say what there is
  std::optional<Version> cuda;  ///< the toolkit to install; an empty version asks for the newest
  std::optional<Version> cudnn; ///< likewise
  Paths files;                  ///< a runfile or cuDNN packages, instead of those two
  Version present_cuda;         ///< the toolkit that a cuDNN is to serve, if none is installed with it
  bool from_conda = false;
  Profile profile = Profile::standard;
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
