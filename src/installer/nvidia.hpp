#pragma once

#include "installer/job.hpp"
#include "installer/plan/manifest.hpp"
#include "installer/plan/releases.hpp"

namespace cudaenv {

/// NVIDIA's download host, or the mirror that CUDAENV_MIRROR names.
class NvidiaSource {
public:
  /// Throws if the mirror is not an http, https or file address.
  explicit NvidiaSource(Host host);

  /// What there is of `wanted`, newest first; of all versions for an empty one.
  Releases toolkits(const Version& wanted) const;
  Releases cudnns(const Version& wanted, const Version& cuda) const;

  /// The newest of those that the server really has. Throws if there is none.
  Job toolkit_job(const Version& wanted, Profile profile) const;

  /// The same, passing over releases that dropped one of the GPUs, unless all did.
  Job cudnn_job(const Version& wanted, const Version& cuda, const std::vector<Version>& capabilities) const;

private:
  std::string folder_url(Product product) const;
  std::string manifest_url(Product product, const Version& release) const;
  Index index(Product product, const Version& wanted) const;
  Manifest manifest(Product product, const Version& release) const;
  Download listed_download(Product product, const ListedArchive& archive) const;
  Download table_download(std::string label, const Release& release) const;
  Job redist_job(const Version& release, Profile profile) const;
  Job table_runfile_job(const Release& release) const;
  std::optional<Job> cudnn_release_job(const Release& release, const Version& cuda) const;

  Host m_host;
  std::string m_mirror; ///< empty without one
  Strings m_platforms;  ///< the manifests' names for this machine, best first
};

} // namespace cudaenv
