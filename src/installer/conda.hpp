#pragma once

#include "installer/job.hpp"
#include "util/process.hpp"

#include <set>

namespace cudaenv {

/// conda-forge, through the user's own micromamba, mamba or conda, with the user's settings and package
/// cache.
class CondaSource {
public:
  /// Throws if there is none of the three.
  explicit CondaSource(const Host& host);

  /// These ask the solver, so that the job's version and size are known before anything is downloaded.
  Job toolkit_job(const Version& wanted, Profile profile);
  Job cudnn_job(const Version& wanted, const Version& cuda, const std::vector<Version>& capabilities);

private:
  struct Solution {
    std::map<std::string, Version> versions;
    std::map<std::string, std::uint64_t> downloads;
  };

  Solution solve(const Strings& packages, const Version& cuda) const;
  std::uint64_t count_downloads(const Solution& solution);
  void create(const Path& prefix, const Strings& packages, const Version& cuda) const;
  Process creation(const Path& prefix, const Strings& packages, const Version& cuda) const;

  Environment m_environment;
  Path m_program;
  std::set<std::string> m_counted; ///< packages that an earlier job downloads
};

} // namespace cudaenv
