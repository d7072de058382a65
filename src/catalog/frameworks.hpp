// What is known of each release of TensorFlow, PyTorch, JAX, ONNX Runtime and CuPy.
#pragma once

#include "model/version.hpp"
#include "util/text.hpp"

namespace cudaenv {

enum class Framework { tensorflow, torch, jax, onnxruntime, cupy };

/// A release that someone named or installed. What its own files say outranks the table.
struct FrameworkRelease {
  Framework framework = Framework::tensorflow;
  Version version;         ///< may be empty if `build` or `cuda` is not
  std::string build;       ///< "cu124", "cuda12" or "cuda11x"; empty for any
  Version cuda;            ///< what its files say that it was built for: 11.8, 12, or empty
  Version cudnn;           ///< likewise
  bool has_wheels = false; ///< NVIDIA's wheels for its CUDA are installed beside it
};

/// One way in which a release was built.
struct FrameworkBuild {
  enum class Libraries { system, extra, own };

  std::string name;         ///< as `FrameworkRelease::build`
  Version cuda;             ///< the oldest toolkit that serves it, as major.minor
  bool takes_later = false; ///< the later toolkits of that major serve it too
  bool tested = false;      ///< `cuda` and `cudnn` are what it was built with, not mere floors
  Version cudnn;            ///< that major, from that minor on; empty if it needs none or that is unknown
  Libraries libraries = Libraries::system;
  Version min_capability; ///< a floor of its own; may be empty

  bool takes_cuda(const Version& toolkit) const;
  bool takes_cudnn(const Version& version) const;
};

/// "TensorFlow 2.4.0"
std::string title_of(const FrameworkRelease& release);

/// The name of its Python package, and of its rows in the table.
std::string_view name_of(Framework framework);

/// From pip's spelling: tensorflow==2.4.0, torch==2.5.1+cu124, jax[cuda12]==0.4.31, cupy-cuda11x.
/// The version may be missing. Throws a usage error for another package, or a version that is none.
FrameworkRelease parse_requirement(std::string_view text);

/// The builds that it may be, oldest CUDA first. Empty if the release is unknown.
std::vector<FrameworkBuild> builds_of(const FrameworkRelease& release);

/// The last release of each run that the table has for it, newest first.
std::vector<Version> last_releases(Framework framework);

/// Whether it looks for its libraries in NVIDIA's wheels.
bool reads_wheels(const FrameworkRelease& release);

} // namespace cudaenv
