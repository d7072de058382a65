#pragma once

#include "host/host.hpp"
#include "installer/plan/platforms.hpp"
#include "installer/source.hpp"
#include "util/process.hpp"

#include <set>

namespace cudaenv {

/// conda-forge, through the user's own micromamba, mamba or conda, with the user's settings and package
/// cache.
class CondaSource : public ReleaseSource {
public:
  explicit CondaSource(const Host& host);

  /// These ask the solver, so that the version and the size are known before anything is downloaded.
  PlannedItem plan_toolkit(const Version& wanted, const InstallOrder& order) override;
  PlannedItem plan_component(const Wanted& wanted, const Version& cuda,
                             const std::vector<Version>& capabilities) override;
  PlannedItem plan_compat(const std::vector<CompatLibrary>& candidates) override;
  PlannedItem plan_gcc(const Version& wanted);

  void complete(PlannedItem& item, StagingFolder& stage) const override;

private:
  /// The packages that the solver chose, or why it found none.
  struct Solution {
    std::vector<Artifact> packages;
    std::string complaint;

    /// Empty if the package is not among them.
    Version version_of(std::string_view package) const;
  };

  /// Throws if there is none of the three.
  Path program() const;
  Solution try_to_solve(const Strings& requirements, const Version& cuda) const;
  /// Throws if there is no solution.
  Solution solve(const Strings& requirements, const Version& cuda) const;
  /// Marks as cached the packages that an earlier item downloads.
  std::vector<Artifact> count_once(std::vector<Artifact> packages);
  void create(const Path& prefix, const PlannedItem& item, bool distrusts_cache) const;
  Process creation(const Path& prefix, const Strings& requirements, const Version& cuda) const;

  Environment m_environment;
  Platform m_platform;

  std::set<std::string> m_counted;
};

} // namespace cudaenv
