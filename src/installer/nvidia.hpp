#pragma once

#include "host/host.hpp"
#include "host/platform.hpp"
#include "installer/plan/manifest.hpp"
#include "installer/plan/releases.hpp"
#include "installer/source.hpp"

#include <map>

namespace cudaenv {

/// NVIDIA's download host, or the mirror that CUDAENV_MIRROR names.
class NvidiaSource : public ReleaseSource {
public:
  /// Throws if the mirror is not an http, https or file address.
  explicit NvidiaSource(Host host);

  /// The releases that start with the wanted numbers, newest first.
  Releases toolkits(const Version& wanted) const;
  Releases components(const Wanted& wanted, const Version& cuda) const;
  /// Whether a release of a component has a build for the toolkit. It reads the release's manifest.
  bool has_build(const ComponentKind* kind, const Release& release, const Version& cuda) const;

  /// These take the newest release that the server really has.
  PlannedItem plan_toolkit(const Version& wanted, const InstallOrder& order) override;
  /// It passes over the cuDNNs that dropped one of the GPUs, unless all did.
  PlannedItem plan_component(const Wanted& wanted, const Version& cuda,
                             const std::vector<Version>& capabilities) override;
  PlannedItem plan_compat(const std::vector<CompatLibrary>& candidates) override;
  PlannedItem plan_locked(PlannedItem part) override;
  /// With brief patience it first sends the server one quick request, and throws Unreachable if no answer
  /// comes.
  void set_patience(Patience patience) override;

  void unpack(const PlannedItem& item, const Artifact& artifact, const Path& file, StagingFolder& stage,
              Meter& meter) const override;
  void complete(PlannedItem& item, StagingFolder& stage) const override;

private:
  // A product is a folder on the server: "cuda", "nvidia-driver" or a kind's key.
  std::string folder_url(std::string_view product) const;
  std::string manifest_url(std::string_view product, const Version& release) const;
  Index index(std::string_view product, const Version& wanted) const;
  Index fetch_index(std::string_view product) const;
  /// A null kind stands for the toolkit.
  Manifest manifest(const ComponentKind* kind, const Version& release) const;
  Artifact listed_artifact(std::string_view product, const ListedArchive& archive) const;
  Artifact table_artifact(std::string package, const Release& release) const;

  PlannedItem redist_item(const Version& release, const InstallOrder& order) const;
  PlannedItem runfile_item(const Release& release) const;
  std::optional<PlannedItem> component_item(const ComponentKind* kind, const Release& release,
                                            const Version& cuda) const;
  std::optional<PlannedItem> compat_item(std::string_view product, const Release& release,
                                         const CompatLibrary& library) const;

  Host m_host;
  std::string m_mirror; ///< empty without one
  Platform m_platform;
  bool m_has_answered = false;
  mutable std::map<std::string, Index> m_indexes; ///< by product; each is fetched once
};

} // namespace cudaenv
