#pragma once

#include "host/host.hpp"
#include "host/platform.hpp"
#include "installer/plan/conda_packages.hpp"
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
  /// The solver must find the part's packages to be those that cudaenv's own requirements bring.
  PlannedItem plan_locked(PlannedItem part) override;

  /// From now on each planned package has its name and checksum, even if conda must be asked twice for it.
  void insist_on_records() { m_needs_records = true; }

  void complete(PlannedItem& item, StagingFolder& stage) const override;

private:
  /// Throws if there is none of the three.
  Path program() const;
  /// `shown` stands for the requirements in the message. Throws if the channel cannot be reached.
  Solution try_to_solve(const Strings& requirements, const Version& cuda, std::string_view shown = "") const;
  /// Throws on a Jetson that does not run conda-forge's builds for that CUDA.
  void require_server_builds(const Version& cuda) const;
  /// Throws if there is no solution.
  Solution solve(const Strings& requirements, const Version& cuda) const;
  /// Marks as cached the packages that an earlier item downloads.
  std::vector<Artifact> count_once(std::vector<Artifact> packages);
  /// Whether the program can be trusted with a list of addresses.
  bool takes_addresses() const;
  void create(const Path& prefix, PlannedItem& item, bool distrusts_cache) const;
  Process creation(const Path& prefix, const Strings& requirements, const Version& cuda) const;

  Environment m_environment;
  Platform m_platform;

  std::set<std::string> m_counted;
  bool m_needs_records = false;
};

} // namespace cudaenv
