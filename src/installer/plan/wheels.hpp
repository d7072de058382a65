// NVIDIA's wheels: which of them make an install, what pip and uv say of them, and where their files belong.
#pragma once

#include "protocol/install_plan.hpp"

namespace cudaenv {

/// The wheel whose METADATA pins the parts of a release.
constexpr std::string_view k_release_wheel = "cuda-toolkit";

/// The releases of a package that will do.
struct WheelQuery {
  std::string package; ///< with dashes
  Version prefix;      ///< may be empty
  Version below;       ///< may be empty

  bool allows(const Version& version) const {
    return version.starts_with(prefix) && (below.empty() || version < below);
  }
  /// As pip and uv spell it: "nvidia-cudnn-cu12==9.*,<9.11.0".
  std::string text() const;
};

/// A wheel that an index or a folder offers for this machine.
struct ListedWheel {
  Artifact file; ///< with a size and a checksum if the tool gave them
  std::string url;
};

/// From its address or path. Nothing if that is no wheel, or one of a pre-release.
std::optional<ListedWheel> wheel_at(std::string_view url);

/// "name==version", which gets just that wheel.
std::string requirement_for(const Artifact& wheel);

/// The wheels in what `pip index versions -vv` prints, oldest first.
std::vector<ListedWheel> parse_pip_links(std::string_view log);

/// The first wheel of a pylock.toml.
std::optional<ListedWheel> parse_pylock(std::string_view text);

/// The manifests' name for the part of the toolkit in a wheel: "libcublas" for "nvidia-cublas". Nothing for
/// any other package.
std::optional<std::string> part_in_wheel(std::string_view package);

/// The parts of a profile, as the release wheel's METADATA pins them. Empty unless it pins all that nvcc
/// needs.
std::vector<WheelQuery> toolkit_wheels(std::string_view metadata, Profile profile, bool with_cublas);

/// The packages that may hold a component for that CUDA, best first.
Strings component_wheels(const ComponentKind* kind, const Version& cuda);

/// These throw unless a lock's part has just the wheels of its kind and version. `parts` are the release's.
void require_toolkit_wheels(const PlannedItem& part, const std::vector<WheelQuery>& parts);
void require_component_wheel(const PlannedItem& part);

/// Whether pip's or uv's messages say that it got no connection to the index.
bool tells_of_no_connection(std::string_view messages);

/// Where a file of a toolkit's wheels goes in the toolkit. Empty to leave it out.
Path place_from_wheel(const Path& member);

} // namespace cudaenv
