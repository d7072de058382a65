// Where NVIDIA's wheels put their files in site-packages. Up to CUDA 12 each has a folder in nvidia/, and
// from 13 the toolkit's share nvidia/cu13. Components also use the folders that their rows name.
#pragma once

#include "model/component.hpp"

namespace cudaenv {

/// Whether the folder is nvidia/cu13 or one like it.
bool is_shared_wheel_tree(const Path& folder);

/// Whether the path lies among a Python environment's packages.
bool is_among_packages(const Path& path);

/// The site-packages folder of a wheel's root, such as nvidia/cudnn, nvidia or cutensor.
Path site_of_wheel(const Path& root);

/// The folders of a site that may be the root of this kind's wheel.
Paths wheel_roots(const Path& site, const ComponentKind* kind);

/// The folders of a site that may be the root of a toolkit or of any component.
Paths wheel_roots(const Path& site);

/// What the name of a wheel's dist-info folder says.
struct WheelRecord {
  Version version;
  Version cuda; ///< its major; empty if the name has none
};

/// From a name such as "nvidia_nccl_cu12-2.21.5.dist-info". Nothing if it is no wheel of this kind.
std::optional<WheelRecord> parse_wheel_record(const std::string& name, const ComponentKind* kind);

/// The records of this kind's wheels in a site.
std::vector<WheelRecord> wheel_records(const Path& site, const ComponentKind* kind);

/// The versions of a site's wheels of the CUDA runtime, such as 12.4.127, oldest first.
std::vector<Version> runtime_wheel_versions(const Path& site);

/// The root of the toolkit that the wheels of one CUDA major make up.
Path wheel_toolkit_root(const Path& site, int cuda_major);

/// The library folders of the wheels that lie outside nvidia/, such as TensorRT's.
Paths outside_wheel_folders(const Path& site);

/// The library folders in nvidia/ of the wheels for one CUDA major.
Paths wheel_library_folders(const Path& site, int cuda_major);

/// The library folders in nvidia/, whatever their CUDA.
Paths wheel_library_folders(const Path& site);

/// The root of the wheel that brings ptxas and libdevice for one CUDA major. It may not exist.
Path wheel_compiler_root(const Path& site, int cuda_major);

/// The folders that may be such a root, whatever their CUDA.
Paths wheel_compiler_roots(const Path& site);

} // namespace cudaenv
