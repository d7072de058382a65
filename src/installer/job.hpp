#pragma once

#include "host/host.hpp"
#include "installer/download.hpp"
#include "installer/staging_folder.hpp"

#include <functional>

namespace cudaenv {

/// One toolkit or cuDNN to install, from whatever source.
struct Job {
  Product product = Product::cuda;
  Version version;   ///< empty if only its content tells
  std::string name;  ///< of its folder; likewise
  std::string title; ///< for people: "CUDA 12.4.1 from conda-forge"
  Receipt receipt;
  std::vector<Download> downloads;
  std::uint64_t other_download = 0; ///< bytes that conda fetches
  std::uint64_t local_size = 0;     ///< bytes of the user's own files

  /// Puts one checked download into the stage. Runs on several threads at once.
  std::function<void(const Download&, const Path& file, StagingFolder&, Meter&)> unpack;

  /// Whatever else the stage needs, once all downloads are in it.
  std::function<void(StagingFolder&)> complete;
};

/// Shows the plan, asks for consent and installs. Returns each job's folder, which may have been there
/// before.
Paths install_jobs(const std::vector<Job>& jobs, const Path& root, const Host& host, bool agreed);

} // namespace cudaenv
