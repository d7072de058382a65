// NVIDIA's redistributables: the index, the manifests, and which of their archives make an install.
#pragma once

#include "protocol/install_plan.hpp"

namespace cudaenv {

constexpr std::size_t k_manifest_limit = 16 * k_mib;

/// One archive of a manifest. Its path stays below the manifest's folder, and its checksum is well formed.
struct ListedArchive {
  std::string component;
  Version version; ///< the component's own
  std::string platform;
  Version cuda; ///< the CUDA that it was built for; empty if the manifest does not say
  std::string path;
  std::string sha256;
  std::uint64_t size = 0;
};
using Manifest = std::vector<ListedArchive>;

/// The smallest profile that holds a part of the toolkit, such as "libcublas"; nothing if none does.
std::optional<Profile> profile_of(std::string_view component);

/// The three-part releases that an index page links to, oldest first.
std::vector<Version> parse_index(std::string_view page);

/// The archives of the components that cudaenv may install: never a part of the driver.
/// Throws, naming `origin`, if the text is no manifest or one of those entries is damaged.
Manifest parse_manifest(std::string_view text, std::string_view origin);

/// The archive that holds a manifest's compat library: its own, or else the driver's. Throws likewise.
std::optional<ListedArchive> compat_archive(std::string_view text, std::string_view origin,
                                            std::string_view platform);

/// A toolkit's archives, for the first of `platforms` that has nvcc and the runtime. Empty if none has.
Manifest toolkit_archives(const Manifest& manifest, const Strings& platforms, Profile profile);

/// The archive of a kind that was built for that toolkit.
std::optional<ListedArchive> component_archive(const Manifest& manifest, const ComponentKind* kind,
                                               const Strings& platforms, const Version& cuda);

} // namespace cudaenv
