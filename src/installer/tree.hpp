// The last touches to a staged tree, and the check that it is what was asked for.
#pragma once

#include "installer/job.hpp"
#include "installer/plan/manifest.hpp"

namespace cudaenv {

/// Makes merged archives a standard toolkit: lib64, version.json, CUPTI's usual place and pkg-config files.
void finish_redist(const Path& tree, const Version& release, const Manifest& archives);

/// Adds the links that a linker needs, and notes the CUDA that it was built for, if that is known.
void finish_cudnn(const Path& tree, const Version& cuda);

/// Makes the links and pkg-config files of a tree that was installed at `made_at` work wherever it is moved.
void make_relocatable(const Path& tree, const Path& made_at);

/// What a tree's content says of it.
struct Finding {
  std::string name;
  Profile most = Profile::full; ///< minimal for a cuDNN without headers
};

/// Throws unless the tree is recognised as the job's toolkit or cuDNN.
Finding check_tree(const Path& tree, const Job& job, const Host& host);

} // namespace cudaenv
