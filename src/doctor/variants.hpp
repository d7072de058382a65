// Which of its files a package loads, where it ships one for each CUDA or each PyTorch. Pure.
#pragma once

#include "python/cuda_users.hpp"

namespace cudaenv::doctor {

/// What a package goes by.
struct VariantQuestion {
  Version cuda;           ///< may be only a major; empty if nothing says
  bool is_exact = false;  ///< no other minor will do
  bool wants_cuda = true; ///< false beside a framework without CUDA
  Version torch;          ///< major.minor; empty if there is none
};

/// The same minor, else the nearest earlier one of that major, else the nearest later one. With no CUDA to go
/// by, the newest. Nothing if none will do.
std::optional<Version> choose_variant(const CudaUser& user, const VariantQuestion& question);

/// The CUDAs that it has binaries for, ascending.
std::vector<Version> variants_of(const CudaUser& user);

/// Its files, less those for another CUDA, another PyTorch or another maker's GPUs.
std::vector<const PackageFile*> choose_files(const CudaUser& user, const VariantQuestion& question);

} // namespace cudaenv::doctor
